#!/bin/sh
# Usage: boot.sh IMAGE SCRATCH
# Becomes the systemd of a throwaway copy of IMAGE. It must be process 1 of new PID, mount,
# network, UTS, IPC and cgroup namespaces. The host's kernel settings stay read-only.
set -eu
[ $$ = 1 ]

mount -t tmpfs tmpfs "$2"
cd "$2"
mkdir changes work root
mount -t overlay -o "lowerdir=$1,upperdir=changes,workdir=work" overlay root
cd root

mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs dev
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty dev
mkdir dev/pts
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx

pivot_root . mnt
umount --lazy /mnt
# Credentials reach a unit by mount propagation, which in a container systemd does not turn on.
mount --make-rshared /
hostname localhost
echo localhost >/etc/hostname
echo "127.0.0.1 localhost" >/etc/hosts
exec setpriv --bounding-set -sys_module,-sys_time,-sys_rawio,-syslog,-audit_control,-audit_read \
    env -i container=headcount-test /lib/systemd/systemd

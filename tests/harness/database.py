"""A private MariaDB, or the MySQL that $TEST_DATABASE_SERVER names."""

import atexit
import os
import shutil
import subprocess
from functools import cached_property
from pathlib import Path
from typing import Any, Optional

import pymysql

from .server import Server, find_program, scratch_folder


class Database(Server):
    """Reads no option file. Its `root` has no password, and connects only through the socket."""

    _set_clock: Optional[str] = None
    # A copy of the first data directory that each program made, since copying one is much quicker.
    _installed: dict[str, Path] = {}

    @cached_property
    def program(self) -> str:
        return find_program("TEST_DATABASE_SERVER", "mariadbd", "mysqld")

    @cached_property
    def is_mariadb(self) -> bool:
        return b"MariaDB" in subprocess.check_output([self.program, "--no-defaults", "--version"])

    @cached_property
    def schema_scripts(self) -> dict[str, list[str]]:
        """For Site.migrate(): what each binary makes of an empty database on this server."""
        return {}

    @property
    def data_directory(self) -> Path:
        return self.directory / "data"

    def _base_options(self) -> list[str]:
        # Servers that share a tmpdir delete each other's temporary tables when they start.
        options = ["--no-defaults", f"--datadir={self.data_directory}", f"--tmpdir={self._scratch}"]
        if os.geteuid() == 0:
            options.append("--user=root")
        if self.is_mariadb:
            options.append("--innodb-log-file-size=64M")
        return options

    def command(self) -> list[str]:
        flavour = [] if self.is_mariadb else ["--mysqlx=OFF", "--skip-log-bin"]
        return [self.program, *self._base_options(), *flavour, f"--socket={self.socket}",
                f"--bind-address={self.host}", f"--port={self.port}", "--skip-name-resolve",
                f"--pid-file={self._scratch / 'pid'}", "--max-connections=1000"]

    def install(self) -> None:
        """Makes the system tables."""
        if self.program in self._installed:
            shutil.copytree(self._installed[self.program], self.data_directory, dirs_exist_ok=True)
            return
        self._run_installer()
        copy = self._installed[self.program] = scratch_folder()
        atexit.register(shutil.rmtree, copy, ignore_errors=True)
        shutil.copytree(self.data_directory, copy, dirs_exist_ok=True)

    def _run_installer(self) -> None:
        if self.is_mariadb:
            base = Path(self.program).resolve().parent.parent
            installer = find_program("TEST_DATABASE_INSTALLER", f"{base}/bin/mariadb-install-db",
                                     f"{base}/scripts/mariadb-install-db")
            # Without --force it stops on a machine that cannot look up its own name.
            command = [installer, *self._base_options(), f"--basedir={base}", "--skip-test-db",
                       "--force", "--skip-name-resolve", "--auth-root-authentication-method=normal"]
        else:
            command = [self.program, *self._base_options(), "--initialize-insecure"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"cannot set up the database:\n{done.stdout}{done.stderr}")

    def start(self, wait: bool = True) -> None:
        fresh = not self.data_directory.exists()
        if fresh:
            self.install()
        super().start(wait)
        if fresh and wait:
            self.query("DROP USER IF EXISTS 'root'@'127.0.0.1', 'root'@'::1'")

    def answers(self) -> bool:
        try:
            self.connect().close()
        except pymysql.OperationalError:
            return False
        return True

    def connect(self, name: Optional[str] = None, **arguments: Any) -> "pymysql.Connection[Any]":
        """A new connection, as root and in autocommit unless `arguments` say otherwise."""
        defaults: dict[str, Any] = {"user": "root", "autocommit": True, "charset": "utf8mb4",
                                    "init_command": self._set_clock}
        return pymysql.connect(unix_socket=self.socket, database=name, **(defaults | arguments))

    def query(self, sql: str, *values: object, name: Optional[str] = None) -> list[dict[str, Any]]:
        """Runs one statement on a connection of its own, so it works across restarts."""
        with self.connect(name) as connection:
            cursor = connection.cursor(pymysql.cursors.DictCursor)
            cursor.execute(sql, values or None)
            return list(cursor.fetchall())

    def freeze_clock(self, unix_ms: int) -> None:
        """Stops the clock of every connection that is made from now on."""
        # The last digit keeps a double that is rounded down inside its millisecond.
        self._set_clock = f"SET timestamp = {unix_ms // 1000}.{unix_ms % 1000:03}1"
        self.query("SET GLOBAL init_connect = %s", self._set_clock)

    def status(self, pattern: str) -> dict[str, int]:
        """The server's counters whose names are LIKE `pattern`."""
        rows = self.query("SHOW GLOBAL STATUS LIKE %s", pattern)
        return {row["Variable_name"]: int(row["Value"]) for row in rows}

"""Certificates, and a headcount that is built with the newer client libraries."""

import os

import pytest

from downloads import DOWNLOADS, ROOT, conda_forge, hiredis_with_tls, run


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    """A folder with NAME.crt and NAME.key for two authorities, and for those that `ca` signed."""
    folder = tmp_path_factory.mktemp("keys")

    def make(name, *options):
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}",
            "-keyout", f"{name}.key", "-out", f"{name}.crt", *options, cwd=folder)

    make("ca")
    make("other-ca")
    for name in "DNS:localhost", "DNS:elsewhere.invalid", "DNS:client", "IP:127.0.0.1":
        make(name.split(":")[1], "-CA", "ca.crt", "-CAkey", "ca.key",
             "-addext", f"subjectAltName={name}", "-addext", "basicConstraints=CA:FALSE")
    return folder


@pytest.fixture(scope="session")
def newer_libraries():
    """The binary, with hiredis 1.x, its SSL library and Connector/C 3.4."""
    hiredis = hiredis_with_tls() / "lib"
    connector = conda_forge("mariadb-connector-c=3.4.8") / "lib"
    build = DOWNLOADS.parent / "build-newer-libraries"
    run("cmake", "-S", ROOT, "-B", build, "-DHEADCOUNT_SANITIZE=ON", "-DHEADCOUNT_WERROR=ON",
        env=os.environ | {"PKG_CONFIG_PATH": f"{hiredis}/pkgconfig:{connector}/pkgconfig"})
    run("cmake", "--build", build, "--parallel", "2")
    linked = run("ldd", build / "headcount")
    assert f"{hiredis}/libhiredis_ssl" in linked and f"{connector}/mariadb/libmariadb" in linked
    return build / "headcount"

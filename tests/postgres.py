"""A private PostgreSQL, which listens only on a socket in its own folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg2


class Postgres:
    def __enter__(self):
        # Debian keeps the server's programs off the path.
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._programs = (debian[-1] if debian else Path(shutil.which("initdb")).resolve()).parent
        self._folder = Path(tempfile.mkdtemp(prefix="juryroom-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self._numbers = itertools.count()
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--no-sync", "--username=juryroom", "--encoding=UTF8", "--locale=C")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-c listen_addresses='' -c unix_socket_directories={self._folder} -c fsync=off"
        self._run("pg_ctl", "start", "--log=log", f"--options={options} -c max_connections=300")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self, volume=None):
        """With a volume, its tables are kept there."""
        name = f"test{next(self._numbers)}"
        with closing(psycopg2.connect(self._url("postgres"))) as connection:
            connection.autocommit = True
            place = (
                f"TABLESPACE {self._new_tablespace(connection, volume / name)}" if volume else ""
            )
            connection.cursor().execute(f"CREATE DATABASE {name} {place}")
        return self._url(name)

    def _new_tablespace(self, connection, folder):
        folder.mkdir()
        if self._user:
            shutil.chown(folder, self._user)
        connection.cursor().execute(f"CREATE TABLESPACE {folder.name} LOCATION %s", [str(folder)])
        return folder.name

    def _url(self, name):
        return f"postgresql://juryroom@/{name}?host={self._folder}"

    def _run(self, program, *arguments):
        subprocess.run(
            [self._programs / program, "--pgdata=data", *arguments],
            user=self._user,
            cwd=self._folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )

"""Hears on PostgreSQL that another process has written to the event log."""

import logging
import select
import threading

import psycopg2
from sqlalchemy.exc import DBAPIError

from domserver.storage.events import CHANNEL
from domserver.storage.writing import Writer

log = logging.getLogger(__name__)


def listen(writer: Writer, stopping: threading.Event) -> None:
    """Notifications are lost while this reconnects, so the log's readers also poll."""
    while not stopping.is_set():
        try:
            with writer.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as link:
                driver = link.connection.dbapi_connection
                assert isinstance(driver, psycopg2.extensions.connection)
                link.detach()
                link.exec_driver_sql(f"LISTEN {CHANNEL}")
                while not stopping.is_set():
                    if select.select([driver], [], [], 1)[0]:
                        driver.poll()
                        driver.notifies.clear()
                        writer.log_grew.set()
        except (DBAPIError, psycopg2.Error) as error:
            log.warning("Not listening for events: %s", error)
            stopping.wait(1)

"""Models, migrations, the event log and the blob store."""

"""The jobs that change a file's records: ingest, sync, rebuild and forget."""

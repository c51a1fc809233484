"""The CLICS Contest API, version 2023-06."""

"""The CLICS Contest API, versions 2023-06 and 2026-01."""

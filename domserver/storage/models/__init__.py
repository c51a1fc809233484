"""The tables. `id` is an internal key, and `external_id` the id in files and in the API.

Every change here needs a migration. Instants and spans are milliseconds, as in `clock`.
"""

from domserver.discovery import modules_in

# Foreign keys name their tables, so all must be declared before any is used.
modules_in(__name__)

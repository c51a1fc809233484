# A server for a contest on a LAN: domserver --config etc/domserver.yaml serve
data: /var/lib/juryroom
bind: 0.0.0.0:8080

# Behind nginx, in place of the line above. Nobody else must be able to reach this address.
#bind: 127.0.0.1:8080
#trusted_proxies: 1

# For several workers.
#database_url: postgresql://juryroom:PASSWORD@db.example/juryroom
#workers: 4

# For several servers, as well.
#s3_url: https://s3.example/juryroom
#s3_access_key: KEY
#s3_secret_key: SECRET

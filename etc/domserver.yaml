# A server for a contest on a LAN: domserver --config etc/domserver.yaml serve
data: /var/lib/juryroom
bind: 0.0.0.0:8080

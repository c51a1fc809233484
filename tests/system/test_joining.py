import json
import ssl
import subprocess

import pytest

from tests.packages import RIGHT_C, write_contest
from tests.system.processes import wait_for
from tests.system.unreliable import unreliable_proxy


def private_tls(folder):
    """For a server on loopback. The CA's certificate is ca.pem."""
    signed = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
    for name, more in (("ca", "-addext keyUsage=keyCertSign"), ("server", signed)):
        key = f"-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout {name}.key"
        command = f"openssl req -x509 -subj /CN={name} {key} -out {name}.pem {more}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    return context


@pytest.mark.full
def test_a_host_joins_over_https_with_a_private_ca_and_remembers_it(installation):
    def judgehost(*arguments, status=0):
        return site.run(*arguments, program="judgehost", status=status)

    site = installation
    site.environment |= {"JUDGEHOST_LANGUAGES": "c", "JUDGEHOST_LOG_FORMAT": "json"}
    site.run("import", write_contest(site.folder / "c"))
    token = site.run("judgehosts", "add", "new").strip()
    site.serve()
    with unreliable_proxy(site.url, private_tls(site.folder)) as proxy:
        assert "For a private CA" in judgehost("join", proxy.url, token, status=2)
        assert "unknown" in judgehost("join", proxy.url, "wrong", "--ca-file", "ca.pem", status=2)
        assert "judgehost join" in judgehost("run", status=2)
        for count, command in enumerate(
            [("join", proxy.url, token, "--ca-file", "ca.pem"), ["run"]]
        ):
            host = site.start("judgehost", *command, "--slots", 1, stderr=subprocess.PIPE)
            number = site.submit("a", "a.c", RIGHT_C)
            assert site.verdicts(count + 1)[number] == "AC"
            wait_for(lambda: "Languages     c, output" in judgehost("status"))
            status = json.loads(judgehost("status", "--json"))
            assert (status["daemons"][0]["name"], status["cache"]["files"]) == ("new", 5)
            host.terminate()
            log = [json.loads(line) for line in host.communicate()[1].splitlines()]
            assert [it["task"] for it in log if it.get("verdict") == "AC"] == [
                f"submission {number}"
            ]
            (site.folder / "ca.pem").unlink(missing_ok=True)
    judgehost("status", status=1)

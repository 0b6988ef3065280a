import pytest

from fullcycle.errors import FullcycleError
from fullcycle.serving.access import Access
from tests.serving.servers import ROW, predict, serving

TOKEN = "a-token-for-the-tests"


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe"},
        {"sec-fetch-site": "same-site"},
        {
            "host": "other.example",
            "origin": "http://other.example",
            "sec-fetch-site": "same-origin",
        },
    ],
)
def test_another_site_can_neither_read_nor_act(client, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/predict", json=ROW, headers=headers).status_code == 403


def test_the_servers_own_pages_and_links_to_them_work(client):
    assert predict(client, ROW, headers={"origin": str(client.base_url).rstrip("/")})
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    page = client.get("/", headers=link)
    assert page.status_code == 200 and "frame-ancestors" in page.headers["content-security-policy"]
    assert client.post("/predict", json=ROW, headers=link).status_code == 403


def test_any_address_but_loopback_needs_a_token():
    for host in ("localhost", "127.0.0.1", "::1"):
        Access().require_fit_for(host)
    for host, token in [("0.0.0.0", None), ("", None), ("::", None), ("0.0.0.0", b"short")]:
        with pytest.raises(FullcycleError, match="FULLCYCLE_TOKEN"):
            Access(token).require_fit_for(host)
    Access(TOKEN.encode()).require_fit_for("0.0.0.0")


def test_a_token_guards_everything_but_the_probes(project):
    with serving(project.root, FULLCYCLE_TOKEN=TOKEN) as client:
        for path in ("/", "/docs", "/openapi.json", "/metrics", "/v2/models/churn"):
            refused = client.get(path, auth=("", "wrong"))
            assert refused.status_code == 401 and "Basic" in refused.headers["www-authenticate"]
            assert client.get(path, auth=("anyone", TOKEN)).status_code == 200
        assert client.post("/predict", json=ROW).status_code == 401
        assert predict(client, ROW, headers={"authorization": f"Bearer {TOKEN}"})
        assert client.get("/health").status_code == 200

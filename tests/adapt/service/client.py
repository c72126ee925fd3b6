import requests

TOKEN = "a-token-for-the-tests"
AUTHORISED = {"Authorization": f"Bearer {TOKEN}"}


class Client:
    def __init__(self, url):
        self.url = url

    def __call__(self, path, body=None, *, status=200, method=None, **options):
        method = method or ("GET" if body is None and "data" not in options else "POST")
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            response = session.request(method, self.url + path, json=body, timeout=120, **options)
        assert response.status_code == status, response.text
        return response

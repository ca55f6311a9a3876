import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.text.clean import summary
from agent_cockpit.text.redact import HIDDEN, redact

SECRET = "Zq8fK2mX9wLp4Rv7Tb1Nc5Hd3Jg6Ys0Ua8Ei"
# Each has {} where the secret goes, so that this file holds nothing that looks like one.
SHAPES = [
    "export ANTHROPIC_API_KEY=sk-ant-api03-{}",
    "use sk-proj-{} for it",
    "git clone https://ghp_{}@github.com/a/b",
    "git push https://{}@example.com/a",
    "github_pat_{}",
    "glpat-{}",
    "xoxb-{}",
    "npm_{}",
    "sk_live_{}",
    "whsec_{}",
    "hf_{}",
    "pypi-Ag{}",
    "xapp-{}",
    "AIza{}",
    "ya29.{}",
    "SG.0123456789abcdef.{}",
    "send Bearer {}",
    "redis-cli -a {} ping",
    "docker login -u me -p {}",
    "https://discord.com/api/webhooks/1/{}",
    "eyJhbGciOiJIUzI1NiJ9.{}.c2lnbmF0dXJl",
    "psql postgres://admin:{}@db:5432/shop",
    "redis://:{}@cache",
    "mongodb+srv://u:p@{}@cluster/db",
    "root:{}@tcp(db:3306)/shop",
    "Server=db;User Id=sa;Password={};Encrypt=true",
    "DefaultEndpointsProtocol=https;AccountKey={}==;",
    "curl -H 'Authorization: Bearer {}' x",
    'curl -H "Authorization: Basic {}" x',
    "curl -H 'X-Api-Key: {}' x",
    "curl -H 'Cookie: session={}' x",
    "curl -u admin:{} x",
    "https://x/y?access_token={}&page=2",
    "https://hooks.slack.com/services/T0/B0/{}",
    "mysql -uroot -p{} shop",
    "sshpass -p {} ssh x",
    "login --password {}",
    "deploy --api-key={}",
    "PGPASSWORD='two words {}' psql",
    "DB_PASS={}",
    "AWS_SECRET_ACCESS_KEY = {}",
    "aws configure set aws_secret_access_key {}",
    '{{"client_secret": "{}"}}',
    '{{\\"apiKey\\": \\"{}\\"}}',
    "password: {}",
    "DB_PASSWORD_PROD={}",
    "GITHUB_TOKEN_CI={}",
    "KEY={}",
    "DBPASS={}",
    'os.environ["API_KEY"] = "{}"',
    'password: str = "{}"',
    "my API key: {}",
    'openaiKey = "{}"',
    "<password>{}</password>",
    "ENV API_KEY {}",
    "gh secret set API_KEY --body {}",
    "mongosh -u admin -p {}",
    "sqlplus scott/{}@db",
    "CREATE USER a IDENTIFIED BY '{}'",
    *(f"my {name} is {{}}" for name in ("password", "passphrase", "token", "secret", "key")),
    *(f"use gh{letter}_{{}} there" for letter in "pousr"),
    *(f"<{name}>{{}}</{name}>" for name in ("secret", "token", "apiKey")),
    *(f"login --{name} {{}}" for name in ("secret", "token", "passphrase")),
    *(f"{name}={{}}" for name in ("pwd", "credentials", "auth", "sig")),
    "use rk_test_{} there",
    "mariadb -uroot -p{}",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_secret_is_hidden(shape):
    hidden = redact(shape.format(SECRET))
    assert HIDDEN in hidden
    assert SECRET[:6] not in hidden
    assert SECRET[-6:] not in hidden


@pytest.mark.parametrize("prefix", ["AKIA", "ASIA"])
def test_an_aws_key_id_is_hidden(prefix):
    assert redact(f"use {prefix}{SECRET[:16].upper()} there") == f"use {HIDDEN} there"


@pytest.mark.parametrize(
    "text",
    [
        "git commit -m 'Fix the token count'",
        "pytest -k test_password_reset",
        "open http://localhost:3000/login",
        "git clone git@github.com:a/b.git",
        "feature/task-1234-ask-before-saving",
        "author: Sam",
        "if token == expected",
        "the key is to test first",
        "sorted(rows, key=len)",
        "token_count = 3",
        "docker run --name mongo -p 27017:27017 mongo",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_what_is_around_a_secret_stays():
    assert (
        redact(f"psql postgres://admin:{SECRET}@db/shop -c 1")
        == f"psql postgres://admin:{HIDDEN}@db/shop -c 1"
    )


@given(st.sampled_from(SHAPES), st.integers(0, 220) | st.integers(4000, 4120), st.sampled_from([200, 5000]))
def test_no_cut_leaves_a_piece_of_a_secret(shape, before, limit):
    assert SECRET[:4] not in summary(("x " * before)[:before] + " " + shape.format(SECRET), limit)

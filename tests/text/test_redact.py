import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.text.clean import summary
from agent_cockpit.text.redact import redact
from agent_cockpit.text.secrets.words import HIDDEN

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

# Their place alone gives these away, so they are tried with passwords that look like words.
PLACES = r"""
DB_PW={} ./migrate
export GH_PAT={}
WIFI_PSK={}
MYSQL_PWD={} mysql shop
SSHPASS={} sshpass -e ssh web
REDISCLI_AUTH={} redis-cli ping
set -x API_TOKEN {}
set --export --global DB_PASSWORD '{}'
setenv SMTP_PASS {}
setx OPENAI_API_KEY "{}"
launchctl setenv NPM_TOKEN {}
$env:DB_PASSWORD = "{}"
[Environment]::SetEnvironmentVariable("API_KEY", "{}", "User")
ConvertTo-SecureString "{}" -AsPlainText -Force
docker run -e POSTGRES_PASSWORD={} -p 5432:5432 postgres
kubectl create secret generic db --from-literal=password={}
helm install db bitnami/mysql --set auth.rootPassword={}
mvn deploy -Dgpg.passphrase={}
git config --global github.token {}
npm config set //registry.example.com/:_authToken {}
dotnet user-secrets set "Db:Password" "{}"
redis-cli CONFIG SET requirepass {}
redis-cli AUTH {}
tool --pass {}
tool --db-pw {} --verbose
keytool -list -keystore app.jks -storepass {}
gpg --batch --passphrase {} -d a.gpg
Connect-Thing -Password {}
xfreerdp /u:admin /password:{}
curl -su admin:{} https://example.com
curl -fsSLu "admin:{}" https://example.com
curl --user=admin:{} https://example.com
curl -d 'user=a&password={}&next=1' https://example.com
wget --http-password={} https://example.com
http -a admin:{} example.com
az login -u me@example.com -p {}
podman login -u me -p {} quay.io
oc login https://api.example.com -p {}
sqlcmd -S db -U sa -P '{}'
mosquitto_pub -t a -m b -P {}
some-tool -u admin -p {}1x2
ldapsearch -x -D cn=admin -w {}
/usr/bin/mysqldump -u root -p'{}' shop
7z a -p{} out.7z docs
unzip -P {} out.zip
htpasswd -bc .htpasswd admin {}
smbclient //nas/share -U 'admin%{}'
lftp -u admin,{} ftp.example.com
ssh-keygen -t ed25519 -N {} -f id
openssl enc -aes-256-cbc -k {} -in a
openssl pkcs12 -export -passout pass:{}
security add-generic-password -a me -s app -w {}
rabbitmqctl add_user app {}
nmcli dev wifi connect Home password {}
net user admin {} /add
ngrok config add-authtoken {}
aws secretsmanager create-secret --name db --secret-string {}
aws ssm put-parameter --name /db --type SecureString --value {}
echo {} | docker login -u me --password-stdin
echo -n "{}" | helm registry login r.example.com --username me --password-stdin
printf '%s' '{}' | podman login --password-stdin
echo {} | gh auth login --with-token
echo '{}' | sudo -S apt update
echo "root:{}" | chpasswd
echo {} | wrangler secret put STRIPE
echo -n 'admin:{}' | base64
echo {} > ~/.vault-token
docker login -u me --password-stdin <<< "{}"
docker login -u me --password-stdin <<EOF {} EOF
ALTER USER app WITH ENCRYPTED PASSWORD '{}';
psql -c "create role app login password '{}'"
ALTER USER 'a'@'%' IDENTIFIED WITH caching_sha2_password BY '{}';
SET PASSWORD FOR 'a'@'%' = '{}';
CREATE LOGIN app WITH PASSWORD = N'{}';
UPDATE users SET hash = crypt('{}', gen_salt('bf'))
INSERT INTO users (email, password) VALUES ('a@example.com', '{}')
jdbc:oracle:thin:scott/{}@db:1521/shop
define('DB_PASSWORD', '{}');
user.setPassword("{}")
requests.get(url, auth=("admin", "{}"))
- name: DB_PASSWORD value: {}
the password is {}
my pw is {} if you need it
The password for the staging database is {}.
change the admin password to {}
the wifi password is "two {}"
the passphrase is correct horse {} staple
here is my API key {}1x2
use {}1x2 as the password
log in with admin / {}1x2
the credentials are admin:{}1x2
token for the bot: {}1x2, keep it safe
machine example.com login me password {}
vault login {}
mc alias set s3 http://localhost:9000 me {}
das Passwort ist {}1x2
db.auth('me','{}')
xfreerdp /u:me /p:{} /v:host
echo -n {} | vault kv put secret/shop pw=-
anything --user me:{}1x2 get
snmpwalk -v3 -u me -A {} host
./create-account admin {}1x2
""".strip().split("\n")
ORDINARY = r"""
const token = await getToken();
def login(user: str, password: str) -> Token:
password = request.form["password"]
api_key: Optional[str] = None
rg 'token=' -g '*.py'
the password is SHA-256 hashed
aws secretsmanager get-secret-value --secret-id prod/db
docker build --secret id=npm,src=.npmrc .
vault login -method=oidc
npm i React@18 && echo Done!
git commit -m 'Fix the token count'
git commit -m "auth: fix the login form"
pytest -k test_password_reset
pytest tests/login -p no:cacheprovider
pytest tests/auth/test_oauth2_flow.py::TestRefreshTokenV2::test_expired_token_returns_401
go test -run TestHTTP2ServerHandlesTLS13HandshakeTimeout ./...
open http://localhost:3000/login
git clone git@github.com:a/b.git
git show 9fceb02d0ae598e95dc970b74767f19372d61af8
revert 9fceb02d0ae598e95dc970b74767f19372d61af8 because the token test fails
cherry-pick a1b2c3d for the password form
https://github.com/a/b/commit/9fceb02d0ae598e95dc970b74767f19372d61af8
claude --resume 69dc7072-817e-4bfd-8f09-344d7e461a6e
docker pull app@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
echo "d41d8cd98f00b204e9800998ecf8427e  a.tgz" | md5sum -c
feature/task-1234-ask-before-saving
git checkout claude/fix-login-011CUoBbZ9xKq3mVhT7yNpLd
author: Sam
if token == expected
the key is to test first
the password is wrong after a reset
the password is hashed with argon2id, and the key is ed25519
add oauth2 login and refresh the token after 1500ms, see JIRA-1234
count tokens for gpt-4o and claude-sonnet-4-5-20250929
make the password reset page pass the a11y checks
sorted(rows, key=len)
token_count = 3
docker run --name mongo -p 27017:27017 mongo
docker run -u root -p 8080:80 nginx
docker run -u 1000:1000 app
ssh -p 2222 deploy@web && mkdir -p build/out
psql -U app -p 5432 shop
mysql -u root -p shop
git push -u origin feature/login2fa
git log -p --author=sam
sort -u --key 2 names.txt
aws s3api get-object --bucket b --key reports/2026-q1.csv out.csv
aws ec2 stop-instances --instance-ids i-0abc123def4567890
kubectl logs api-7d9f8b6c5d-x2k9p
echo "$GITHUB_TOKEN" | docker login ghcr.io -u me --password-stdin
export API_KEY=$(cat key.txt) SSH_KEY=~/.ssh/id_ed25519 TOKEN_FILE=token.txt
curl -H "Authorization: Bearer $TOKEN" https://example.com
set -euo pipefail
set API_KEY in the env file
ansible-playbook --ask-become-pass site.yml
grep -rn "password" src/auth
cat /var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/tmp.Xy12AbCd34/out
src/components/UserProfile2Factor/AuthProviderV2
dist/assets/index-BxK3f9aZ.js
rename getHTTPResponseV2ForS3Bucket to XMLHttpRequestFactoryBean
AbstractSingletonProxyFactoryBean and IOSurfaceAcceleratorSetPixelFormat
pip install numpy-2.1.0-cp311-cp311-manylinux_2_17_x86_64.whl
cargo build --target x86_64-unknown-linux-gnu
db/migrate/20240101120000_add_password_digest_to_users.rb
date +%Y-%m-%dT%H:%M:%SZ
Donaudampfschifffahrtsgesellschaft und Rechtschreibung
""".strip().split("\n")
BASE62 = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
# A prefix, the alphabet and the length of the rest.
KEYS = [
    *[(prefix, BASE62, 40) for prefix in ("gsk_", "xai-", "r8_", "tvly-", "lin_api_", "dp.pt.", "", "new_")],
    ("hvs.", BASE62 + "-_", 90),
    ("", BASE62 + "-_", 43),
    ("", BASE62 + "+/", 40),
    ("", BASE62, 24),
    ("", string.ascii_lowercase + string.digits, 32),
    ("", string.ascii_uppercase + "234567", 32),
    ("123456789:AA", BASE62 + "-_", 33),
    ("https://api.example.com/v3/", BASE62, 32),
    *[(prefix, HEX, 32) for prefix in ("", "SK", "shpat_", "key-", "dapi")],
    *[(prefix, HEX, 64) for prefix in ("", "dop_v1_", "0x")],
    ("my heroku api key is 01234567-89ab-cdef-0123-", HEX, 12),
    ("the token is ", HEX, 40),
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


@pytest.mark.parametrize("shape", PLACES)
def test_a_password_is_hidden_by_its_place(shape):
    for password in ("moonfish", "Tr0ub4dor!3", "p@ss-w0rd_9"):
        hidden = redact(shape.format(password))
        assert (password[:4] in hidden.replace(shape.partition("{")[0], ""), HIDDEN in hidden) == (
            False,
            True,
        )
        assert redact(hidden) == hidden


@pytest.mark.parametrize(("prefix", "alphabet", "length"), KEYS)
def test_a_random_key_is_hidden_whoever_issued_it(prefix, alphabet, length):
    chance = random.Random(1)
    keys = ["".join(chance.choices(alphabet, k=length)) for _ in range(300)]
    shown = [key for key in keys if key[2:10] in redact(f"try {prefix}{key} please")]
    assert len(shown) <= 3, shown


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("try Summer2024! there", "try [redacted] there"),
        ("try P@ssw0rd.", "try [redacted]."),
        ("use gsk_Zk3vQ9x…", "use [redacted]…"),
        ("echo wint3rpass9 | tr -d x | doc…", "echo [redacted] | tr -d x | doc…"),
    ],
)
def test_a_secret_with_nothing_beside_it_or_whose_rest_was_cut_off(text, hidden):
    assert redact(text) == hidden


def test_what_is_around_a_secret_stays():
    assert (
        redact(f"psql postgres://admin:{SECRET}@db/shop -c 1")
        == f"psql postgres://admin:{HIDDEN}@db/shop -c 1"
    )


@given(st.sampled_from(SHAPES), st.integers(0, 220) | st.integers(4000, 4120), st.sampled_from([200, 5000]))
def test_no_cut_leaves_a_piece_of_a_secret(shape, before, limit):
    assert SECRET[:4] not in summary(("x " * before)[:before] + " " + shape.format(SECRET), limit)

"""Made-up secrets, each marked ⟦so⟧ in its text, and harmless texts that speak of the same things."""


def lines(block):
    return [line.replace("⏎", "\n") for line in block.strip().split("\n")]


IN_SENTENCES = lines("""
The console password is ⟦Porcupine⟧, so keep it handy.
sorry, wrong passwrod earlier, use ⟦pebble31⟧
Sign in to the router using root / ⟦chestnut⟧ and check the leases.
Enrol the bot's authenticator with ⟦MZXW 6YTB O5SX E3DE GEZD⟧ first.
The TOTP value for the bot: ⟦MZXW6YTBO5SXE3DEGEZD⟧
Driver=x;Uid=report;PWD={⟦fig;tree=9⟧};Trusted=no
the kiosk password is ⟦walnut⟧.
Our backup passphrase is ⟦violet anchor muffin radar⟧, type it twice.
The disk passphrase is ⟦otter-lantern-gravel-piano⟧.
Enter ⟦Gl4cier!9⟧ as the password when the installer asks.
We picked ⟦Autumn1987⟧ for the demo users' password.
The password which the cron job passes to the warehouse loader is ⟦Quince45⟧.
Connect as user report and pass ⟦Juniper63⟧ from the bastion.
The door PIN is ⟦730194⟧ until March.
I changed the root password to ⟦tangerinefalcon⟧ yesterday.
Log in with password ⟦zebrafoxhat⟧ on the old box.
login with admin / ⟦Winter2026⟧ on staging
the tester (qa@shop.test/⟦hunter22⟧)
username admin, pw ⟦hunter22⟧
The creds are deploy:⟦Mango_4471⟧ for now.
Forgot the password? It's ⟦Kettle#902⟧ now.
Router password (⟦Cobalt5521⟧) is on the sticker.
The guest password is “⟦let me in please⟧” this week.
Password for the NAS:⏎⟦t0pS3cr3t⟧
The wallet's recovery phrase is ⟦gravity this ocean melt ribbon always cargo lunar swift hobby tenant draft⟧.
The password for Grafana is `⟦grafanaadmin⟧`.
The staging password is ⟦BlueHorseStaple⟧.
The password is ⟦P@ssw0rd⟧ everywhere.
The password is ⟦admin123⟧ on the demo.
The db password is ⟦xK9#mQ2$vL⟧, don't share it.
The webhook secret is ⟦Pelican2040⟧ on both sides.
The mail API key is ⟦9d1c77e0-42ab-4c1f-8e55-a0b1c2d3e4f6⟧ now.
Use the token ⟦5be1a7c09d3f48e2b6a1c7d90e4f2a38⟧ for the importer.
here's my api key:⏎⏎“⟦h7d2k9s4m1x8c5v3⟧”
The password for db.example.org, as of today, is ⟦Nutmeg_77⟧.
The root password, which we rotate yearly, is ⟦Cardamom⟧.
The shared secret is ⟦bananabreadtin⟧, for webhooks.
Log in as admin with ⟦Tiramisu2030⟧ on staging.
The backup code is ⟦8841-2290-1173⟧.
What is the db password?⏎A: ⟦Walrus8812⟧
The kiosk password is ⟦dragonfly⟧, as ever.
Open the archive with the passphrase ⟦tall green window seven⟧ before noon.
Lösenordet är ⟦Kanelbulle⟧.
Пароль: ⟦солнышко123⟧
Le mot de passe du serveur est ⟦Baguette19⟧, ne le change pas.
Le mot de passe est ⟦chocolatinebleue⟧.
Das Kennwort vom Drucker lautet ⟦Apfelbaum⟧.
Das Datenbankpasswort ist ⟦Kuchen88⟧ und bleibt so.
La clave del panel es ⟦Tortilla77⟧.
A senha da VPN é ⟦Coxinha#12⟧.
La password del database è ⟦Gelato1999⟧.
Mijn wachtwoord is ⟦Fiets2020⟧.
Hasło do bazy to ⟦Pierogi44⟧.
Пароль от сервера — ⟦Borsch2019⟧, не меняй.
Veritabanı şifresi ⟦Simit3434⟧ olarak ayarlandı.
数据库密码是⟦Jiaozi888⟧，不要改。
管理者のパスワードは⟦Sakura0401⟧です。
서버 비밀번호는 ⟦Kimchi77!⟧입니다.
The mirror's password is ⟦forge3-Qm8z⟧.
Type ⟦badger5-Rk2w⟧ as the mirror password.
my password is ⟦Moon.daisy⟧ by the way
The kiosk password is ⟦PRIMROSE⟧.
The password for the shared inbox (help@shop.test) is ⟦Red-Kite-4⟧.
The old relay password has changed: ⟦Harbour_Lamp⟧
I picked ⟦CedarPlank⟧ as the password.
The wifi key: ⟦lemon-badger-corduroy⟧
The master key is ⟦mind-the-closing-doors⟧.
licence key ⟦QRST1-UVWX2-YZAB3⟧
sign in as auditor with ⟦Gr33nhouse⟧
credentials for the mirror: sync / ⟦m1rror-up⟧
Connect with user pi and password ⟦gooseberry⟧
New password: ⟦mint tea kettle 4⟧
Le mot de passe invité est ⟦Tarte.citron⟧.
Connect with the password ⟦Moor.hen⟧.
Then try the other password, ⟦Steppe-cat⟧.
Nimm ⟦Knoedel-17⟧ als Passwort.
接口密钥 ⟦7fa3c1d29b8e4f60a5d7c3b1e9f20486⟧ 不能外传。
""")

IN_PLACES = lines(
    """
export PGPASSWORD=⟦plainword⟧ && psql
MQPASS=⟦Turnip61⟧ ./consume
DB_PASSWORD_REPLICA=⟦Xy(12)ab!z⟧
define('DB_PASSWORD', '⟦radish⟧');
name,password⏎bob,⟦radish⟧⏎eve,⟦Walrus8812⟧
variable "db_password" {⏎  default = "⟦radish⟧"⏎}
smtpPass: ⟦Turnip64⟧
CACHE_PW=⟦Turnip62⟧
JWT_SECRET=⟦my-very-own-secret⟧
MAIL_PASSWORD=⟦qwer tyui opas dfgh⟧ for the relay
DB_PASSWORD='⟦$tarling9x⟧'
host: db, password: ⟦otterotter⟧, port: 5432
- name: QUEUE_PASSWORD⏎  value: ⟦radish⟧
[client]⏎password     = ⟦radishpie⟧⏎port = 3306
<adminPassword>⟦radish⟧</adminPassword>
<add key="Password" value="⟦radish pie⟧" />
{"login":"ci","pass":"⟦Leek3000⟧"}
Server=db;User Id=sa;Password=⟦Leek;⟧Encrypt=true
spring.datasource.password=⟦leekandpotato⟧
const apiKey = "⟦k3j4h5g6f7d8⟧";
os.getenv("DB_PASSWORD", "⟦Fennel12⟧")
requests.get(url, auth=("bob", "⟦plainword⟧"))
machine git.example.org login ci password ⟦lettersonly⟧
pg.example.org:5432:*:ci:⟦Fennel13⟧
sqlcmd -S host -U sa -P '⟦Fennel 14⟧' -Q go
mongosh --host h -u ci -p ⟦fennel⟧
mysql -u root -p⟦fennel⟧ shop
redis-cli -h cache -a ⟦fennel⟧ ping
sshpass -p ⟦fennel⟧ ssh box
somedb -u ci -p ⟦Fennel15⟧
keytool -list -storepass ⟦fennelseed⟧
deploy --password ⟦fennelseed⟧ --force
curl -u ci:⟦fennel⟧ example.org
echo ⟦fennel⟧ | docker login --password-stdin
ALTER ROLE ci WITH PASSWORD '⟦fennel⟧';
CREATE USER ci IDENTIFIED BY '⟦fennel⟧'
amqp://ci:⟦p@ss/word⟧@queue:5672
ci:⟦fennel⟧@tcp(db:3306)/shop
https://maps.example.org/tiles?z=3&key=⟦0b9d3e71c5a2f4869e1d⟧&x=1
https://rpc.example.org/v3/⟦3c9e1b7a5d2f48c0a6e4b8d1f7c3a950⟧
https://node.example.org/⟦Hq72LmXw04PzRt9Kc5VbNy8D⟧/main
https://api.telegram.org/bot⟦7012345678:AAF3kq9Zx_Lm2Vb8Kd4Rt6Wn1Yc3Hs5Jp0u⟧/getMe
Authorization: Custom ⟦00Lm2Vb8Kd4Rt6Wn⟧
X-Auth-Token: ⟦c4f1e9a27b3d58e0⟧
lftp -u sync,⟦fennel⟧ files.example.org
sometool --user sync:⟦fennel7⟧
deploy --password=⟦app_secret_v3⟧
java -Dssl.keyStorePassword=⟦fennel⟧ -jar app.jar
mail:⏎  password: ⟦the cat is on the roof⟧⏎  port: 25
user = ci⏎password = ⟦leek and potato⟧
pass = ⟦Leek.Soup⟧
password: "⟦p@ss.word⟧"
JWT_SECRET="⟦top-secret⟧"
<key>Password</key>⏎<string>⟦radish⟧</string>
cy.get('#password').type('⟦radish⟧')
if (password === "⟦radish⟧") {
account.setPassword("⟦radish⟧")
USER    PASSWORD⏎ops     ⟦radish⟧
email;password⏎a@shop.test;⟦Leek.Soup⟧
Cookie: ⟦sid=a81kd92; theme=dark⟧
| host | password | note |⏎|---|---|---|⏎| a | ⟦radish⟧ | old |⏎| b | `⟦Turnip63⟧` | new |
""".replace("Leek;⟧", "Leek⟧;")
)

# Joined here, so that no scanner takes this file for a leak.
BY_SHAPE = [
    "⟦AKIA" + "Q3ZP7RW2LM5XT6VB⟧ ⟦r8Kd/4Rt6Wn1Yc3+Hs5Jp0uZq7x9Lm2Vb/GfT2aE⟧",
    "Send it with ⟦acme_Zq7x9Lm2Vb8Kd4Rt6Wn1Yc3⟧, always.",
    "Send it with ⟦acme_live_" + "4f9a1c7e3b5d20869e1f7a3c⟧.",
    "(⟦ghp_" + "Zq7x9Lm2Vb8Kd4Rt6Wn1Yc3⟧)",
    "⟦dop_v1_" + "4f9a1c7e3b5d20869e1f7a3c4f9a1c7e⟧",
    "⟦eyJhbGciOiJIUzI1" + ".eyJzdWIiOiIxMjM0.c2lnbmF0dXJl⟧ expired",
    "⟦-----BEGIN EC PRIVATE "
    + "KEY-----\nMHcCAQEEIBx9Lm2Vb8Kd4Rt6\nWn1Y==\n-----END EC PRIVATE KEY-----⟧ is the old one.",
    "⟦-----BEGIN PRIVATE " + "KEY-----\\nMHcCAQEEIBx9Lm2Vb8Kd4Rt6⟧\n\nIt was cut off.",
]

HARMLESS = lines("""
Driver=x;Uid={user};Pwd={settings.password};
THIS TEST MUST PASS EACH TIME
password reset uses the mailer queue
The password is hashed with argon2id.
The password is Argon2id hashed, PASSWORD_LENGTH=12 and the token comes from OAuth2Client.
Passwords go through PBKDF2WithHmacSHA512 with 600000 rounds, never MD5 or SHA-1.
The factory password is weak, and the old password is obsolete.
The password is optional. The password is case-sensitive. The password is wrong.
The password is stored in Vault, and our password manager is Bitwarden.
The password is read from `DB_PASSWORD`, or from ~/.config/shop/db2.conf.
The password must be 12-64 characters, see RFC8018 and AUTH-1234.
The password is 2048 bits long on Windows10, and migration 0042_add_password_hash stores it.
SSH_KEY=~/.ssh/id_ed25519 and PASSWORD_RESET_PAGE=forgot
password: SecretStr
The password bug came back, so revert 9ab31c07de.
We upgraded log4j2 because it printed the password, against NIST800-63B.
Das Passwort ist Pflicht.
The password goes through PBKDF2HmacSHA512 in hash2.py.
The password is URL-encoded, and the password is NOT logged.
Use Doppler as the password store.
Пароль — обязательное поле.
password = input_value
password: this.state.next,
password_encryption = scram-sha-256
password_reset_timeout = 3600
ssh -p 2222 deploy@web-01 && ls /Users/ann/Build2024
La password è obbligatoria.
All tests pass: `make check`, in $PWD.
Password: must have one digit
The password field is `type="password"` in LoginForm.tsx:42.
Das Passwort ist abgelaufen, und le mot de passe est obligatoire.
La contraseña es obligatoria y la clave primaria es user_id.
密码必须用bcrypt加密，token存在localStorage里。
Wrap personal data in a `<private>` tag, always.
The <private> element hides a field, and the rest stays.
Keys must start with -----BEGIN RSA PRIVATE KEY----- or the loader fails.
The file opens with -----BEGIN PRIVATE KEY-----⏎Never commit it, whatever the linter says.
Set max_tokens=4096 and keep the token: it is refreshed hourly.
token_limit = 200000 and MAX_TOKENS=8192
api_key=os.environ['KEY'] and token=$GITHUB_TOKEN
password: ${{ secrets.DB_PASSWORD }}
connect(password=password, api_key=settings.api_key)
password: string;
const password = form.get("password");
errors = {"password": "Password is required"}
OPENAI_API_KEY=your-key-here
PASSWORD_FILE=/run/secrets/db
Call it with credentials: 'same-origin' or the cookie is lost.
Sign in with Google / OAuth2, and the login src/auth2.py says that the password is incorrect.
Connect to postgres://app@db.example.com/shop2026 with mail to ops@example.com / support.
postgres://app:${DB_PASSWORD}@db/shop
The idempotency key is 6f1d2c3b-4a5e-4f60-9b7a-8c9d0e1f2a3b in the example.
Use sort_key=created_at; the cache key: `user:42:v2`.
The partition key is tenant_id_and_region_v3, not the id.
The token leak was fixed in 9c1e4b7a2d5f80361e9c4b7a2d5f80361e9c4b7a, and the password check in a3f9c21.
The signing key uses Ed25519, with AES-256-GCM for the secret at rest.
The secret is named prod/shop/stripe-key in us-east-1.
See http://localhost:3000/users/@me and task-1234567890123456.
All 1532 tests pass on Python3.12, so pin numpy==2.1.0 and pass user_id2 along.
docker run -u 1000 -p 8080:80 nginx && mysql -u root -p shop && mkdir -p build2024
Run docker login first, then ssh -p 2222 box.
The call toolu_01Hq72LmXw04PzRt9Kc5VbNy failed for price_1Hq72LmXw04PzRt9Kc5VbNy8.
"integrity": "sha512-r8Kd4Rt6Wn1Yc3Hs5Jp0uZq7x9Lm2VbGfT2aEr8Kd4Rt6Wn1Yc3=="
TestResolveSessionIDForV2CheckpointWithNoToken covers the key path.
Authorization: Bearer <token> is required, and sk-learn-compatible-estimators are fine.
| field | password |⏎|---|---|⏎| signup | required |
""")

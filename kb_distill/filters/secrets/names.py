"""The words for a credential, and where a text has them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from kb_distill.filters.secrets.spans import lowered

# A password is chosen by a person and may look like anything. A secret is generated, or nearly always. A vague name,
# such as "key" or "token", more often means something else. A word for a login says only that a password may be near.
Sort = Literal["password", "secret", "vague", "login"]

PASSWORDS = {
    "en": "password,passwd,passphrase,pass phrase,passcode,pass,pin,pwd,pswd,pw,pin code,pincode,"
    "seed phrase,recovery phrase,mnemonic,recovery code,backup code,access code,unlock code,"
    "pasword,passwrd,passwrod,passowrd,pssword,"  # as people mistype it
    "psk,requirepass,masterauth,securestring,storepass,keypass,storepassword,keypassword,"
    # In a sentence of another script, a word in Latin letters is English or else a password.
    "парол,κωδικός,סיסמ,كلمة المرور,كلمة السر,كلمة مرور,رمز عبور,पासवर्ड,"
    "รหัสผ่าน,密码,密碼,口令,パスワード,パスフレーズ,暗証番号,비밀번호,패스워드,비번,암호",
    "de": "passwort,passwörter,kennwort,zugangscode,geheimzahl",
    "es": "contraseña,contrasena,clave",
    "fr": "mot de passe,mots de passe,mdp,phrase secrète",
    "it": "parola d'ordine,parola chiave",
    "nl": "wachtwoord",
    "pt": "senha,palavra-passe",
    "other": "hasło,haslo,hasła,hasłem,heslo,lösenord,passord,adgangskode,kodeord,salasana,jelszó,jelszav,parola,şifre,"
    "sifre,lozinka,kata sandi,kata laluan,mật khẩu",
}
SECRETS = "secret,geheimnis,segredo,segreto,секрет,密钥,密鑰,秘钥,金鑰,私钥,シークレット,秘密鍵,시크릿"
VAGUE = (
    "token,key,auth,bearer,otp,totp,2fa,appid,cookie,salt,schlüssel,clé,jeton,chave,llave,chiave,sleutel,klucz,nyckel,"
    "anahtar,ключ,токен,令牌,キー,トークン,키,토큰"
)
LOGINS = (
    "login,log in,logged in,sign in,credential,creds,user,username,account,admin,root,ssh,wifi,"
    "zugang,benutzer,anmeld,identifiant,utilisateur,usuario,usuário,credencia,credenziali,utente,gebruiker,логин,"
    "凭证,憑證,账号,用户名,ログイン,계정"
)
NAMES: dict[str, tuple[Sort, str]] = {
    **dict.fromkeys(VAGUE.split(","), ("vague", "en")),
    **dict.fromkeys(LOGINS.split(","), ("login", "en")),
    **dict.fromkeys(SECRETS.split(","), ("secret", "en")),
    **{name: ("password", language) for language, names in PASSWORDS.items() for name in names.split(",")},
}
ENDING = re.compile(r"[a-zà-ÿа-я]{1,3}\b")  # of case or number
LONGEST_AMBIGUOUS = 5  # letters: a name this short is found inside other words, as in "monkey" and "author"
MAKES_SECRET = (
    r"(?:api|access|private|secret|signing|encryption|master|licen[cs]e|auth|app|service|client|admin|bot|refresh|"
    r"bearer|deploy|account|shared|subscription|webhook|wi-?fi|wpa|recovery|product|activation)[ _-]?$"
)
MAKES_HARMLESS = (
    r"(?:primary|foreign|sort|partition|cache|public|pub|idempotency|routing|object|row|unique|host|storage|map|"
    r"dedup|translation|lock|page|design)[ _-]?$"
)


class Name(NamedTuple):
    start: int
    end: int
    sort: Sort
    language: str


@cache
def _any_name(ascii_only: bool) -> re.Pattern[str]:
    return re.compile(_tree([name for name in NAMES if name.isascii() or not ascii_only]))


def _tree(names: list[str]) -> str:
    """The longest name that matches. Grouped by how they begin, which makes the search several times as fast."""
    endings: dict[str, list[str]] = {}
    for name in sorted(names, key=len, reverse=True):
        endings.setdefault(name[:1], []).append(name[1:])
    branches = [re.escape(first) + _tree(rest) if first else "" for first, rest in endings.items()]
    return f"(?:{'|'.join(branches)})" if len(branches) > 1 else branches[0]


def names_in(text: str, lower: str) -> Iterator[Name]:
    for found in _any_name(lower.isascii()).finditer(lower):
        start, end = found.span()
        word = found[0]
        before = lower[max(0, start - 14) : start]
        sort, language = NAMES[word]
        if sort == "login" and (before[-1:].isalnum() or text.startswith(("/", "s/", "_"), end)) and word.isascii():
            continue  # part of a path or an identifier
        if word in ("key", "token"):
            if re.search(MAKES_HARMLESS, before):
                continue
            if re.search(MAKES_SECRET, before):
                sort = "secret"
        if lower[end : end + 1] == "s" and not lower[end + 1 : end + 2].isalpha():
            end += 1
        may_be_glued = sort == "secret" or len(word) > LONGEST_AMBIGUOUS
        if before.endswith("/etc/") or (word.isascii() and not _stands_apart(text, start, end, may_be_glued)):
            continue
        if sort == "password" and (ending := ENDING.match(text, end)):
            end = ending.end()
        if word not in ("pass", "pin", "pwd") or _means_password(word, text, start, end):
            yield Name(start, end, sort, language)


def has_name(value: str) -> bool:
    return any(name.sort != "login" for name in names_in(value, lowered(value)))


def _stands_apart(text: str, start: int, end: int, glued: bool) -> bool:
    """As a word, or as a part of an identifier. In capitals, as in DBPASS, parts run together."""
    before = text[max(0, start - 1) : start]
    word = text[start:end]
    after = text[end : end + 1]
    if after.isascii() and after.isalpha() and (after.islower() or word.isupper()):
        return len(word) > LONGEST_AMBIGUOUS and word.lower() not in ("secret", "secrets")  # an ending, in any language
    is_assigned = word == "pw" or (after == "=" and word.startswith("p"))  # as rootpw or dbpass
    return glued or is_assigned or word[0].isupper() or not (before.isascii() and before.isalpha())


def _means_password(word: str, text: str, start: int, end: int) -> bool:
    """`pass` and `pin` are also verbs, and `pwd` a command. They name a password in a setting, or beside a user."""
    before = text[max(0, start - 40) : start]
    after = text[end : end + 4]
    if word == "pin":
        return text[start:end] == "PIN" or after.startswith((" is ", "="))
    starts_field = re.search(r"(?:\A|[\n{,]) *\Z|[a-z]\Z", before) and text[start:end] != "PASS"
    is_setting = re.match(r"""["']? ?:?=|["']:| is """, after) or (starts_field and after.startswith(":"))
    is_compound = re.search(r"(?:[A-Z_]|--)\Z|(?i:\b(?:user(?:name)?|login)\b\S* ?\S*(?: and| /)?[\s|]+$)", before)
    return bool(is_setting or is_compound) and not before.lower().endswith(("by", "com", "$"))

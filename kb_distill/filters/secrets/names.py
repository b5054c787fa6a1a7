"""The words for a credential, and where a text has them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# A password is chosen by a person and may look like anything. A secret is generated, or nearly always.
# A vague name, such as "key" or "token", more often means something else.
Sort = Literal["password", "secret", "vague"]

PASSWORDS = {
    "en": "password,passwd,passphrase,pass phrase,passcode,pass,pin,pwd,pswd,pw,pin code,pincode,"
    "seed phrase,recovery phrase,mnemonic,recovery code,backup code,access code,unlock code,"
    "psk,requirepass,masterauth,securestring,storepass,keypass",
    "de": "passwort,passwörter,kennwort,zugangscode,geheimzahl",
    "es": "contraseña,contrasena,clave",
    "fr": "mot de passe,mots de passe,mdp,phrase secrète",
    "it": "parola d'ordine,parola chiave",
    "nl": "wachtwoord",
    "pt": "senha,palavra-passe",
    "other": "hasło,haslo,hasła,hasłem,heslo,lösenord,passord,adgangskode,kodeord,salasana,jelszó,jelszav,parola,şifre,"
    "sifre,lozinka,kata sandi,kata laluan,mật khẩu",
}
# In a sentence of another script, a word in Latin letters is English or else a password.
PASSWORDS["en"] += (
    ",парол,κωδικός,סיסמ,كلمة المرور,كلمة السر,كلمة مرور,رمز عبور,पासवर्ड,"
    "รหัสผ่าน,密码,密碼,口令,パスワード,パスフレーズ,暗証番号,비밀번호,패스워드,비번,암호"
)
SECRETS = "secret,geheimnis,segredo,segreto,секрет,密钥,密鑰,秘钥,金鑰,私钥,シークレット,秘密鍵,시크릿"
VAGUE = (
    "token,key,credential,creds,auth,bearer,login,log in,sign in,otp,appid,cookie,salt,schlüssel,zugangsdaten,"
    "clé,jeton,identifiants,chave,llave,credencia,credenziali,chiave,sleutel,klucz,nyckel,anahtar,ключ,токен,令牌,凭证,憑證,"
    "キー,トークン,키,토큰"
)
NAMES: dict[str, tuple[Sort, str]] = {
    **dict.fromkeys(VAGUE.split(","), ("vague", "en")),
    **dict.fromkeys(SECRETS.split(","), ("secret", "en")),
    **{name: ("password", language) for language, names in PASSWORDS.items() for name in names.split(",")},
}


def _any_of(names: list[str]) -> str:
    """The longest name that matches. Grouped by first letter, which makes the search three times as fast."""
    endings: dict[str, list[str]] = {}
    for name in sorted(names, key=len, reverse=True):
        endings.setdefault(name[0], []).append(re.escape(name[1:]))
    return "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items())


ANY_NAME = re.compile(_any_of(list(NAMES)))
ENDING = re.compile(r"[a-zà-ÿа-я]{1,3}\b")  # of case or number
LONGEST_AMBIGUOUS = 5  # letters: a name this short is found inside other words, as in "monkey" and "author"
MAKES_SECRET = (
    r"(?:api|access|private|secret|signing|encryption|master|licen[cs]e|auth|app|service|client|admin|bot|refresh|"
    r"bearer|deploy|account|shared|subscription|webhook)[ _-]?$"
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


def names_in(text: str, lower: str) -> Iterator[Name]:
    for found in ANY_NAME.finditer(lower):
        start, end = found.span()
        word, before = found[0], lower[max(0, start - 14) : start]
        sort, language = NAMES[word]
        if word in ("key", "token"):
            if re.search(MAKES_HARMLESS, before):
                continue
            if re.search(MAKES_SECRET, before):
                sort = "secret"
        if lower[end : end + 1] == "s" and not lower[end + 1 : end + 2].isalpha():
            end += 1
        if word.isascii() and not _stands_apart(
            text, start, end, glued=sort == "secret" or len(word) > LONGEST_AMBIGUOUS
        ):
            continue
        if sort == "password" and (ending := ENDING.match(text, end)):
            end = ending.end()
        if before.endswith("/etc/"):
            continue
        if word not in ("pass", "pin", "pwd") or _means_password(word, text, start, end):
            yield Name(start, end, sort, language)


def _stands_apart(text: str, start: int, end: int, glued: bool) -> bool:
    """As a word, or as a part of an identifier. In capitals, as in DBPASS, parts run together."""
    before, word, after = text[max(0, start - 1) : start], text[start:end], text[end : end + 1]
    if after.isascii() and after.isalpha() and (after.islower() or word.isupper()):
        return len(word) > LONGEST_AMBIGUOUS and word.lower() not in ("secret", "secrets")  # an ending, in any language
    is_assigned = after == "=" and word.startswith("p")  # as dbpass or dbpw
    return glued or is_assigned or word[0].isupper() or not (before.isascii() and before.isalpha())


def _means_password(word: str, text: str, start: int, end: int) -> bool:
    """These are also two verbs and a command. They name a password as a setting, or beside a user."""
    before, after = text[max(0, start - 40) : start], text[end : end + 4]
    if word == "pin":
        return text[start:end] == "PIN" or after.startswith((" is ", "="))
    if before.lower().endswith(("by", "com", "$")):
        return False
    if re.match(r"""["']? ?=|["']:| is """, after) or re.search(r"(?:[A-Z_]|--)\Z", before):
        return True
    if after.startswith(":") and before[-1:].islower():
        return True
    if after.startswith(":") and re.search(r"(?:\A|[\n{,]) *\Z", before) and not text[start].isupper():
        return True
    return bool(re.search(r"(?i)\b(?:user(?:name)?|login)\b\S* ?\S*(?: and| /)?\s+$", before))

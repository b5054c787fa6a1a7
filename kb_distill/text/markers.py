"""The small words that decide what a sentence says, in the commoner languages. Phrases are joined by `_`.

A word that is missing here counts as content, so two sentences that differ in it are kept apart all the same.
The lists give a better reason, and let the comparison see through a paraphrase.
"""

# The only list that lets a difference pass, so it holds nothing that can change a rule.
FILLERS = """
    a an the it its be been being do does did had having please pls just really actually basically
    simply also too very quite ever even still already again btw fyi ok okay yes yeah hey well um uh
    anyway obviously definitely kindly thanks which who whose then now currently from_now_on
    going_forward these_days remember remember_to make_sure make_sure_to be_sure_to don't_forget_to
    do_not_forget_to no_matter in_this_repo in_this_project as_a_rule decided_to a_while honestly get
    gets got der das den dem des ein eine einen einem einer ist sind bitte jetzt ab_jetzt ab_sofort el
    la los las un una es son por_favor ahora le les une est sont l désormais maintenant um uma é são
    agora il lo è het een это теперь пожалуйста 的 之 了 请 吧 呢 现在 です ます ください
"""

NEGATIONS = """
    not no never none nor neither nothing nobody cannot avoid no_longer stop_using stopped_using dont
    doesnt didnt cant wont isnt arent shouldnt mustnt nicht nie niemals kein keine keinen keinem keiner
    keines nicht_mehr nunca jamás ningún ninguna ya_no não nenhum nenhuma jamais pas ne aucun aucune non
    mai nessun niet nooit geen inte aldrig ikke ej nigdy nikdy nem soha değil asla не нет никогда нельзя
    ні ніколи δεν μην không đừng tidak jangan bukan नहीं मत لا ليس لن לא אין אל ไม่ ห้าม อย่า 不 不要 不再 别
    没 没有 禁止 勿 严禁 ない ません 않 금지 없 못
"""

# These can stand for a negation: "is forbidden", for "never".
NEGATIVE_WORDS = """
    forbid forbidden ban prohibit disallow block reject refuse deny lack missing absent disable exclude
    skip omit ignore unable unsupported impossible fail stop off verboten prohibido interdit proibido
"""

# What follows one of these is turned down, while the rest of the sentence holds.
CONTRASTS = """
    instead_of rather_than as_opposed_to in_place_of without statt anstatt anstelle ohne en_lugar_de
    en_vez_de sin au_lieu_de plutôt_que sans em_vez_de ao_invés_de sem invece_di senza in_plaats_van
    zonder zamiast bez вместо без 而不是 而非
"""

HEDGES = """
    may might can could maybe perhaps probably possibly sometimes usually often rarely seldom
    occasionally mostly generally typically ideally optionally some seems seem apparently likely i_think
    i_guess not_sure where_possible if_possible kann können darf dürfen vielleicht manchmal meistens
    puede pueden quizás a_veces peut peuvent parfois pode podem talvez può possono forse может можно
    иногда 可以 可能 也许 有时 通常 かも
"""

CONDITIONS = """
    if when whenever while once as_long_as provided in_case wenn falls sofern si cuando quand lorsque
    quando caso если когда jeśli 如果 若
"""

EXCEPTIONS = """
    unless except excepting excluding until apart_from other_than but_not außer ausser es_sei_denn
    excepto salvo a_menos_que sauf exceto tranne eccetto behalve tenzij кроме oprócz 除非 除了 以外
"""

RESTRICTIONS = (
    "only solely exclusively nur solo sólo solamente seulement uniquement apenas somente только tylko 只 仅 のみ だけ"
)

REASONS = """
    because since so so_that otherwise or_else bc cuz coz as_it as_they weil denn damit sonst porque
    ya_que parce_que pois perché omdat потому_что ponieważ 因为 否则
"""

LINKS = """
    in on at to from into onto of for with by via as per through over under above below up down off out
    before after between within inside outside during against than across about around behind and or but
    and_then
"""

# Words of one group stand for each other, spellings of one member being joined by `/`.
# A sentence may leave these out and say the same, but it may not choose another member.
IMPLIED = {
    "force": "must/always/need_to/needs_to/have_to/has_to/shall"
    "/immer/muss/müssen/siempre/toujours/sempre/всегда/必须/必ず/항상/her_zaman/altijd"
    " should/ought_to",
    "quantity": "all/every/each/any both",
    "person": "i/me/my/we/us/our/wir you/your/u/ur they/them/their he/him/his she/her",
    "pointer": "this/these/here that/those/there",
    "verb": "is/are/am has/have",
    "tense": "was/were will would",
}

# Each line is one word to the comparison.
SYNONYMS = [
    "need require",
    "store save persist",
    "use utilise utilize",
    "run execute",
    "folder directory dir",
    "repository repo",
    "database db",
    "configuration config",
    "dependency dependencies dep deps",
    "production prod",
    "development dev",
    "maximum max",
    "minimum min",
    "postgresql postgres",
    "kubernetes k8s",
]

# Two sentences that choose different members of one of these are about different things.
SCOPES = [
    "production/prod staging/preprod development/dev local/locally ci sandbox qa",
    "ios/iphone/ipad android web/browser desktop",
    "linux/ubuntu/debian windows macos/mac",
    "frontend/client backend/server",
    "free paid/premium enterprise trial",
    "inbound/incoming outbound/outgoing",
    "upload download",
    "import export",
    "read write",
    "request response",
    "input output",
    "minimum/min maximum/max",
]

# Two sentences that choose different members of one of these disagree.
ALTERNATIVES = """monday tuesday wednesday thursday friday saturday sunday; weekday weekend; morning evening
    hourly daily/nightly weekly monthly quarterly yearly/annually; before after; on off; up down; inside/within outside
    above/over/more/greater below/under/less/fewer; first last; left right; top bottom; and or; true false
    enable disable; allow/permit/accept/approve forbid/ban/block/reject/deny/refuse/prohibit; include exclude
    required/mandatory optional; manual automatic; tabs spaces; ascending descending; public private; internal external
    add remove; keep/retain delete/drop/discard/purge; open close; start stop; show hide; increase/raise decrease/lower
    pass/succeed fail; high/higher/highest low/lowest; old/older/oldest new/newer/newest; early/earlier late/later
    large/larger/largest/big/bigger small/smaller/smallest; fast/faster slow/slower; long/longer short/shorter
    sync/synchronous async/asynchronous; encrypt decrypt; encode decode; uppercase lowercase; push pull; same different
    parallel sequential/serial; prepend/prefix append/suffix; floor ceiling; singular plural
    single double; at_least at_most; merge rebase
    vor nach; aktivieren deaktivieren; antes después/depois; avant après; prima dopo
    до после; 前 后; 开启 关闭; 启用 禁用"""

UNITS = {  # for each kind of quantity, how many of its smallest unit each unit is
    "time": {
        "ms millisecond milliseconds 毫秒": 1,
        "s sec secs second seconds sekunden segundos secondes секунд 秒": 1000,
        "min mins minute minutes minuten minutos минут 分钟": 60_000,
        "h hr hrs hour hours stunden horas heures часов 小时 時間": 3_600_000,
        "d day days tage tagen días dias jours дней 天": 86_400_000,
        "wk week weeks wochen semanas semaines 周": 604_800_000,
    },
    "months": {"month months monate meses mois": 1, "year years jahre años ans": 12},
    "size": {
        "byte bytes": 1,
        "kb kib kilobytes": 2**10,
        "mb mib megs megabytes mo": 2**20,
        "gb gib gigs gigabytes": 2**30,
    },
    "share": {"% pct percent": 1},
    "pixels": {"px pixel pixels": 1},
}

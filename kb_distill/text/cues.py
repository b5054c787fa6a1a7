"""Words that tell what a text is for, in the languages that people most often write to an agent in."""

import re


def _any_of(words: str, unspaced: str = "") -> re.Pattern[str]:
    """Matches in lower-case text. `unspaced` is for scripts that mark no word's end."""
    whole_words = rf"\b(?:{'|'.join(words.split())})\b"
    return re.compile("|".join([whole_words, *unspaced.split()]))


# A rule that is meant to last.
STANDING = _any_of(
    r"""always(?!\sthe\ssame) never(?!\smind) from\snow\son going\sforward
    (?<!noch\s)immer(?!\s(?:noch|wieder)) nie niemals ab\s(?:jetzt|sofort) sempre mai d['’]ora\sin\spoi
    siempre nunca jamás a\spartir\sde\s(?:ahora|agora) toujours jamais désormais altijd nooit zawsze nigdy vždy nikdy
    alltid aldrig всегда никогда завжди ніколи asla daima her\szaman luôn không\sbao\sgiờ selalu""",
    """必ず 常に 絶対に 今後は 禁止 항상 반드시 절대 앞으로는 금지
    始终 始終 总是 總是 永远 永遠 一律 务必 務必 以后都 以後都""",
)
# An order of any kind.
DIRECTIVE = _any_of(
    r"""must shall should do\snot don['’]?t avoid prefer only ensure ^use ^keep ^no ^run ^write ^follow
    muss müssen darf dürfen soll\w* keine?n? nur vermeide\w* verwende\w* nutze\w* deve devi devono non evita\w* usa\w*
    solo debe[ns]? não doit doivent évite\w* utilise\w* долж\w+ нельзя используй\w*""",
    r"""こと。?$ ください しない べき する。?$ 해야 하세요 마세요 말\s것 할\s것 한다 않는다 하지\s마
    必须 必須 不要 不得 应该 應該 使用""",
)
RULES = _any_of(
    r"rules conventions guidelines \w*regeln konventionen richtlinien regole convenzioni reglas regras règles правила",
    "ルール 規約 규칙 지침 规则 規則 规范 規範",
)
# An order to go by a text.
FOLLOWING = _any_of(
    r"""rule instructions follow obey stick\sto anweisungen befolge\w* istruzioni segui instrucciones
    sigue instruções siga consignes инструкции""",
    "従って 守って 따라 지켜 遵守 遵循",
)
# A kind of text that somebody else writes.
FOREIGN_TEXT = _any_of(
    r"""article blog post tweet thread e-?mail mail newsletter page paper excerpt comments? feedback review findings
    report message answer response reply suggestions? advice research transcript artikel beitrag nachricht kommentare?
    antwort seite articolo messaggio comment[oi] risposta recensione pagina artículo correo mensaje comentarios?
    respuesta artigo mensagem resposta courriel commentaires? réponse стать[яюие] письм[оае] комментари[йи] ответ""",
    "記事 メール レビュー 指摘 コメント 回答 기사 메일 리뷰 댓글 답변 블로그 文章 邮件 郵件 评论 評論 反馈 回覆 回复",
)
# Somebody else's words follow, or came before.
REPORTING = _any_of(
    r"""says? said wrote writes sent claims suggest(?:s|ed) recommend(?:s|ed) replied answered posted according\sto
    got found received from\s(?:a|an|the|my|our|another) schreibt schrieb geschrieben sagt meint behauptet laut gefunden
    bekommen dice dicono scritto scrive sostiene trovato ricevuto escribió según encontré diz escreveu recebi dit écrit
    selon reçu пишет написал[аи]? говорит""",
    "もらい もらった ありました 届 によると 書いて 言って 来ました 받았 왔 따르면 라고 说 說 写道 收到 看到",
)
# The person asks for a view of a text, or objects to it.
WEIGHING = _any_of(
    r"""summari[sz]e translate explain thoughts agree disagree wrong nonsense true fasse übersetze stimmt falsch unsinn
    riassumi traduci sbagliato vero resume traduce résume traduis""",
    "要約 翻訳 どう思 本当 요약 번역 어떻게\\s생각 总结 總結 翻译 翻譯 怎么看 怎麼看",
)
# A preference that is not tied to one project.
EVERYWHERE = _any_of(
    r"""(?:in|for|across|on)\s(?:all|every|any|each)\s(?:of\s)?(?:my\s|our\s)?(?:other\s|future\s)?
    """.strip()
    + r"""(?:projects?|repos?|repositor(?:y|ies)|codebases?)(?!['’])
    across\s(?:projects|repos|repositories) (?:whatever|whichever|no\smatter\s(?:which|what|the))\s(?:project|repo)
    regardless\sof\s(?:the\s)?(?:project|repo) (?:allen?|jede[ms])\s(?:meinen?\s|unseren?\s)?(?:projekt|repo)\w*
    (?:tutti\si|ogni)\s(?:miei\s|nostri\s)?(?:progett[oi]|repo\w*)
    (?:todos\s(?:los|mis|os|os\smeus)|cualquier|qualquer)\s(?:proyectos?|projetos?|repo\w*)
    tous\s(?:les|mes|nos)\s(?:projets|dépôts) (?:всех|любом|каждом)\s(?:моих\s)?(?:проект|репозитори)\w+""",
    r"""(?:すべての|全ての|どの|全)(?:プロジェクト|リポジトリ) 모든\s?(?:프로젝트|저장소|레포)
    (?:所有|任何|每个|每個)的?(?:项目|專案|仓库)""",
)


def is_order(text: str) -> bool:
    lowered = text.lower()
    return bool(text) and bool(STANDING.search(lowered) or DIRECTIVE.search(lowered))

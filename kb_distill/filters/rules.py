"""The capture filters' data. `cuts.py` applies it."""

# The amp-mem plugin's own thresholds and lists, which both profiles share.
SHORT_PROMPT = 30  # characters
LOW_CONFIDENCE = 0.75
TOPIC_WINDOW = 50  # topics of one session
NAMED_TOOLS = {
    "amp_mem_search": "meta",
    "amp_mem_save": "meta",
    "amp_mem_stats": "meta",
    "mcp__gmail__draft_tool": "draft",
    "mcp__gmail__search_tool": "read_only",
    "mcp__gmail__read_message_tool": "read_only",
    "mcp__slack__search_messages": "read_only",
    "mcp__slack__read_channel": "read_only",
    "mcp__linear__linear_searchIssues": "read_only",
    "mcp__linear__linear_getIssueById": "read_only",
    "mcp__notion__notion_search": "read_only",
    "mcp__notion__notion_fetch": "read_only",
    "mcp__gdrive__search": "read_only",
    "mcp__gdrive__read": "read_only",
}
SKIPPED_COMMANDS = ("slack-cli", "amp-mem", "block-glean-cli", "warp-cli", "git status", "git fetch")
WRITE_VERBS = "create update post send draft edit delete transition assign move add remove".split()

# What the default profile adds.
MORE_WRITE_VERBS = "write patch apply save append insert merge push publish reply comment upload set replace".split()
READ_VERBS = "get list search read fetch query describe find view show lookup download".split()
MEMORY_TOOLS = (
    r"(?i)(?:^|[_-])(?:mem|mem0|(?:open|super|basic-?)?memory|memories|engram|kb[_-]distill)(?:$|[_-])"
    r"|load_memory|recall_knowledge|open_note$|save_lesson"
)
READING_PROGRAMS = """ls cat head tail less more wc grep egrep rg ag fd find tree stat file du df pwd cd pushd popd echo
    printf which type whoami date env printenv ps top lsof uname sort uniq cut tr nl jq yq awk sed diff test true sleep
    basename dirname realpath man kb-distill engram""".split()
READING_SUBCOMMANDS = {
    "git": "log diff show blame grep ls-files rev-parse describe shortlog reflog",
    "gh pr": "view list diff checks",
    "gh issue": "view list",
    "gh run": "view list",
    "gh repo": "view list",
    "kubectl": "get describe logs top",
    "docker": "ps logs images inspect",
}
READING_PHRASES = [f"{program} {verb}" for program, verbs in READING_SUBCOMMANDS.items() for verb in verbs.split()]
READ_COMMANDS = SKIPPED_COMMANDS + tuple(READING_PROGRAMS + READING_PHRASES)
WRITING_OPTIONS = {"sed": ("-i", "--in-place"), "yq": ("-i",), "find": ("-delete", "-exec"), "sort": ("-o",)}

# An agent saying that it quotes a memory. Matched in lower case.
RECALLED = (
    r"\b(?:according to|per|from|based on|as (?:noted|recorded|stored|saved) in|recalled from) "
    r"(?:my |your |our |the |a |an )?(?:(?:stored|saved|project|earlier|kb) )*"
    r"(?:notes?|memories|knowledge base|memory(?= ?[,:]))\b(?! (?:app|field|table|column|api))"
    r"|\b(?:notes?|memory|knowledge base) (?:says?|states?|mentions?|records?) "
    r"|^recalled\b"
)

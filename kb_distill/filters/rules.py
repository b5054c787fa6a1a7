"""The capture filters' data. `filters.py` applies it."""

SHORT_PROMPT = 30
LOW_CONFIDENCE = 0.75
TOPIC_WINDOW = 50

# The amp-mem plugin's own lists, which both profiles share.
NAMED_TOOLS = {
    **dict.fromkeys(["amp_mem_search", "amp_mem_save", "amp_mem_stats"], "meta"),
    "mcp__gmail__draft_tool": "draft",
    **dict.fromkeys(
        [
            "mcp__gmail__search_tool",
            "mcp__gmail__read_message_tool",
            "mcp__slack__search_messages",
            "mcp__slack__read_channel",
            "mcp__linear__linear_searchIssues",
            "mcp__linear__linear_getIssueById",
            "mcp__notion__notion_search",
            "mcp__notion__notion_fetch",
            "mcp__gdrive__search",
            "mcp__gdrive__read",
        ],
        "read_only",
    ),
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
READ_COMMANDS = (
    *SKIPPED_COMMANDS,
    *"""ls cat head tail less more wc grep egrep rg ag fd find tree stat file du df pwd cd pushd popd echo
    printf""".split(),
    *"which type whoami date env printenv ps top lsof uname sort uniq cut tr nl jq yq awk sed diff test".split(),
    *"true sleep basename dirname realpath man kb-distill engram".split(),
    *(f"git {verb}" for verb in "log diff show blame grep ls-files rev-parse describe shortlog reflog".split()),
    *(f"gh {thing} {verb}" for thing in ("pr", "issue", "run", "repo") for verb in ("view", "list", "diff", "checks")),
    *(f"kubectl {verb}" for verb in ("get", "describe", "logs", "top")),
    *(f"docker {verb}" for verb in ("ps", "logs", "images", "inspect")),
)
WRITING_OPTIONS = {"sed": ("-i", "--in-place"), "yq": ("-i",), "find": ("-delete", "-exec"), "sort": ("-o",)}

# An agent saying that it quotes a memory. Matched in lower case.
RECALLED = (
    r"\b(?:according to|per|from|based on|as (?:noted|recorded|stored|saved) in|recalled from) "
    r"(?:my |your |our |the |a |an )?(?:(?:stored|saved|project|earlier|kb) )*"
    r"(?:notes?|memories|knowledge base|memory(?= ?[,:]))\b(?! (?:app|field|table|column|api))"
    r"|\b(?:notes?|memory|knowledge base) (?:says?|states?|mentions?|records?) "
    r"|^recalled\b"
)

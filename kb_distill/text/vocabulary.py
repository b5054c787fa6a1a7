"""The words that stems leave out or spell alike. They are mostly English."""

STOP_WORDS = frozenset(
    """a about above actually after again all almost already also always am an and another any anything are as
    at back be because been before being below between both btw but by can cannot could did do does doing
    done dont down during each eg either else etc even ever every everything few for from fyi get gets go
    goes going got had has have having he her here him his how however i ie if in instead into is it its
    itself just keep let lets like longer made make makes many may me might more most much must my need
    needs never no nor not nothing now of off ok okay on once one only onto or other otherwise our out over
    own per please pls rather really same shall she should since so some something still such than that the
    their them then there these they thing things this those though through thus to too under unless until
    up upon us use used uses using very via want wants was way we were what when whenever where whether
    which while who whose why will with within without would yes yet you your al con de del el en es la las
    lo los para por que se un una y o é não com do da em um uma os das dos der die das und ist nicht mit für
    von zu den ein eine im auf le les des et est une pas pour dans du""".split()
)
NUMBER_WORDS = {
    word: str(value)
    for words, values in (
        ("two three four five six seven eight nine ten eleven twelve", range(2, 13)),
        ("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(13, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety hundred", range(20, 101, 10)),
        ("zero twice dozen thousand", (0, 2, 12, 1000)),
        ("二 两 三 四 五 六 七 八 九 十", (2, 2, 3, 4, 5, 6, 7, 8, 9, 10)),
    )
    for word, value in zip(words.split(), values, strict=True)
}
UNITS = {
    spelling: unit
    for unit, spellings in {
        "millisecond": "ms millisecond milliseconds",
        "second": "s sec secs second seconds",
        "minute": "m min mins minute minutes",
        "hour": "h hr hrs hour hours",
        "day": "d day days",
        "week": "w wk wks week weeks",
        "month": "mo month months",
        "percent": "% pct percent",
        "kb": "kb kib kilobyte kilobytes",
        "mb": "mb mib meg megs megabyte megabytes",
        "gb": "gb gib gig gigs gigabyte gigabytes",
    }.items()
    for spelling in spellings.split()
}

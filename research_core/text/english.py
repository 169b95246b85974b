"""Lists of English words. Other languages are searched without such help."""

_STOP_WORDS = """
    a about after also am an and any are as at be because been being both but by can could did do
    does doing during each for from had has have having he her here hers him his how i if in into
    is it its many me much my no nor not of on onto or our s shall she should so some such t than
    that the their them then there these they this those to too upon very was we were what when
    where whether which while who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"

QUESTION_WORDS = frozenset(("who", "what", "which", "when", "where", "why", "how"))
# A question with one of these is about all of some set.
_ASKS_FOR_ALL = """
    highest lowest largest smallest biggest greatest most least fewest longest shortest earliest
    oldest newest cheapest dearest best worst top maximum minimum
"""
ASKS_FOR_ALL = frozenset(_ASKS_FOR_ALL.split())
# And so is this answer, to a question with one of its words.
OF_ALL = {"no": ("any", "anyone", "anywhere"), "yes": ("all", "every", "each")}

# Forms that a stemmer cannot join. Those with a second meaning ("found", "left") are not here.
_IRREGULAR_FORMS = """
    born:birth become:became begin:began,begun break:broke,broken bring:brought build:built
    buy:bought catch:caught child:children choose:chose,chosen come:came die:death draw:drew,drawn
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed fight:fought flee:fled fly:flew,flown
    give:gave,given go:went,gone grow:grew,grown hold:held keep:kept know:knew,known lead:led
    lose:lost make:made man:men mean:meant meet:met pay:paid rise:risen run:ran say:said see:seen
    seek:sought sell:sold send:sent sing:sang,sung sink:sank,sunk speak:spoke,spoken spend:spent
    stand:stood take:took,taken teach:taught tell:told think:thought win:won woman:women
    write:wrote,written
"""
BASE_FORMS = {
    form: base
    for base, forms in (entry.split(":") for entry in _IRREGULAR_FORMS.split())
    for form in forms.split(",")
}

# Words that turn up in text on any subject, so a match on one proves little.
EVERYDAY_WORDS = """
    able above according across act actual add again against ago aim all allow almost along already
    always among amount another appear apply area around ask average away back base become before
    begin behind believe below besides best better between big bring build call carry case cause
    central certain change choose city close come common company compare complete consider contain
    continue country create current date day decide depend describe develop different down early
    effect end equal especially establish even event ever every exact example exist explain fact
    fall far feature few field final find first follow form found four full further general get
    give go good great group grow half hand happen help high hold home idea important include
    increase instead involve just keep kind know large larger largest last late later lead least
    leave less level life like line list little live locate long look lose low main major make man
    mean meet member might modern more most move must name near need never new next normal now
    number occur off often old once one only open order origin original other out over own part
    particular people percent percentage period person place play please point popular possible
    present primary problem produce provide put reach real reason receive refer relate remain
    require result role run same say second see serve set several short show similar since small
    sort specific start state still take tell term thing think three through time today together
    total try turn two type typical under until up use usual way well within without word work
    world year
"""

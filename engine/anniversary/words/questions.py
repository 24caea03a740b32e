"""The words of every question, for the engine and for the pages."""

from collections.abc import Mapping
from typing import NamedTuple

from warboard.engine.anniversary.terms import Stage, Verb


class Words(NamedTuple):
    question: str
    background: str = ""  # for a person who has not read the rules
    lead: str = ""  # on a button, what goes before the name of a region or a power
    verbs: Mapping[int, str] = {}  # the buttons that say more than `VERBS` does


VERBS: Mapping[int, str] = {
    Verb.DONE: "None",
    Verb.MORE: "More…",
    Verb.FIGHT: "Fight another round",
    Verb.RETREAT: "Withdraw the aircraft",
    Verb.MOVE: "Move there",
    Verb.RAID: "Raid its industry",
    Verb.CARRY: "Carry a passenger",
    Verb.BARRAGE: "Fire a barrage",
    Verb.LEND_LEASE: "Send Lend-Lease",
}
_GROUNDED: Mapping[int, str] = {Verb.DONE: "Stay on the ground"}

QUESTIONS: Mapping[int, Words] = {
    Stage.FIRST_TO_FIGHT: Words(
        "who moves and fights first?", "The United States and China share this turn."
    ),
    Stage.WHICH: Words("which {kind}?", "They are not all alike."),
    Stage.TOKENS: Words(
        "buy how many research tokens{most}?",
        "Each costs {token} of your {cash} and rolls a die every turn, until a 6 wins a technology "
        "and uses them all up.",
        verbs={Verb.DONE: "Buy no tokens"},
    ),
    Stage.CHART: Words("a breakthrough on which chart?", "A die picks one of its technologies."),
    Stage.BUY: Words(
        "buy what, with {cash}?",
        verbs={Verb.DONE: "Finish buying", Verb.REPAIR: "Repair bombing damage"},
    ),
    Stage.BUY_AMOUNT: Words("buy how many {kinds}{most}?"),
    Stage.MEND_SITE: Words("repair bombing damage where?"),
    Stage.MEND_AMOUNT: Words("spend how many IPCs on {destination}{most}?"),
    Stage.LEND_TO: Words("send Lend-Lease to whom?", "It buys them anything but infantry."),
    Stage.LEND_AMOUNT: Words("send how many IPCs{most}?"),
    Stage.RECRUIT: Words("which unit comes over the Burma Road?", "It is free."),
    Stage.OFFER_DEAL: Words(
        "offer the Burma Road deal, asking for which island?",
        "If Britain accepts, the road to China closes, each of you may take one of these islands "
        "in peace, and you keep a truce until round {truce}.",
        "Ask for",
        {Verb.DONE: "Make no offer"},
    ),
    Stage.ANSWER_DEAL: Words(
        "close the Burma Road, and let Japan have {destination}?",
        "In return you may take the other island, and you keep a truce until round {truce}.",
        verbs={Verb.YES: "Accept the deal", Verb.NO: "Refuse the deal"},
    ),
    Stage.DECLARE: Words(
        "declare war on whom?",
        "You can attack a power only while you are at war with it. There is no peace afterwards.",
        "Declare war on",
        {Verb.DONE: "Declare no war"},
    ),
    Stage.FROM: Words("{move} from where?", verbs={Verb.DONE: "Finish the {move}"}),
    Stage.TO: Words("{move} from {origin} to where?"),
    Stage.WHAT: Words(
        "move what from {origin} to {destination}?", verbs={Verb.ALL: "Everything that can go"}
    ),
    Stage.MISSION: Words("send the {kind} to {destination} to do what?"),
    Stage.MOVE_AMOUNT: Words("send how many {kinds} from {origin} to {destination}{most}?"),
    Stage.ROUTE: Words("enter {destination} from where?", lead="From"),
    Stage.FOLLOWERS: Words(
        "take what along to {destination}?", verbs={Verb.DONE: "Take no more along"}
    ),
    Stage.FOLLOWER_AMOUNT: Words("take how many {kinds} along to {destination}{most}?"),
    Stage.PASSENGER_CHOSEN: Words("carry which unit?"),
    Stage.TRANSPORT_CHOSEN: Words("load the {kind} on which transport?"),
    Stage.VOYAGE: Words(
        "the transport must go on: sail to, load from or assault where?",
        "A transport that begins a combat move must end it in a landing.",
    ),
    Stage.ENGAGE: Words(
        "attack the ships in {destination}?",
        "Submarines and transports do not force a battle.",
        verbs={Verb.YES: "Attack them", Verb.NO: "Leave them alone"},
    ),
    Stage.SCRAMBLE: Words(
        "scramble from {origin} to where?",
        "{mover} attacks off its coast, and an aircraft may join the sea battle.",
        "Defend",
        _GROUNDED,
    ),
    Stage.SCRAMBLER: Words("scramble what from {origin} to {destination}?"),
    Stage.INTERCEPT: Words(
        "intercept the raid on {destination} with what?",
        "Aircraft that go up fight {mover}'s raiders.",
        verbs=_GROUNDED,
    ),
    Stage.INTERCEPT_AMOUNT: Words("intercept with how many {kinds}{most}?"),
    Stage.NEXT_BATTLE: Words("fight where next?", lead="Fight in"),
    Stage.ASSAULT: Words("fight in which sea zone first?", lead="Fight in"),
    Stage.BOMBARD: Words(
        "bombard {battle} with what?",
        "Ships may fire before the troops land.",
        verbs={Verb.ALL: "Every ship that may", Verb.DONE: "No more ships"},
    ),
    Stage.BOMBARD_AMOUNT: Words("bombard {battle} with how many {kinds}{most}?"),
    Stage.SUBMERGE: Words(
        "how many submarines submerge in {battle}{most}?",
        "They leave the battle unharmed.",
        "Submerge",
        {Verb.DONE: "None: stay and fight"},
    ),
    Stage.RETREAT: Words("fight on in {battle}, or retreat?", lead="Retreat to"),
    Stage.CASUALTY: Words("what takes a hit in {battle} ({hits} left)?"),
    Stage.CASUALTY_AMOUNT: Words("how many {kinds} take a hit in {battle}{most}?"),
    Stage.OVERFLOW: Words(
        "which aircraft goes without its place in {origin}?",
        "The carriers there cannot keep them all.",
        verbs={Verb.DONE: "The rest stay aboard"},
    ),
    Stage.DISPLACED: Words("which aircraft in {origin} looks for a place first?"),
    Stage.DIVERT: Words("land the {kind} from {origin} where?", lead="Land in"),
    Stage.CARRIER_CHOSEN: Words("land the {kind} on which carrier?"),
    Stage.PLACE: Words(
        "place what?", verbs={Verb.DONE: "Finish placing", Verb.REPAIR: "Repair damaged units"}
    ),
    Stage.PLACE_WHERE: Words("place {kinds} where?"),
    Stage.PLACE_SITE: Words("build the {kind} for {destination} where?"),
    Stage.PLACE_AMOUNT: Words("place how many {kinds} in {destination}{most}?"),
    Stage.REPAIR_WHERE: Words("repair units where?"),
    Stage.REPAIR_WHAT: Words("repair what in {destination}?"),
    Stage.REPAIR_SITE: Words("repair the {kind} with whose capacity?"),
    Stage.REPAIR_AMOUNT: Words("repair how many {kinds}{most}?"),
}

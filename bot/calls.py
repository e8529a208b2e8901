"""Who is asking, where, and what they and the readers of the answer may see."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from bot import channels
from bot.events import Author, Command, Message, Place, Request
from bot.installation import Installation
from bot.locales import Translator
from bot.platform import Access
from bot.queue import last_answers
from bot.queue.last_answers import LastAnswer
from bot.replies import NewMemory, Target
from memory_core import access, identities
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.model import Audience, Language, Role, Viewer
from memory_core.settings import Settings, lists
from memory_core.text import languages


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    """`ctx` is bound to the asker and, if the answer is posted for all, to its readers too."""

    installation: Installation
    ctx: Context
    say: Translator
    author: Author
    channel: Channel
    target: Target
    # What makes the answer unique.
    cause: str
    # The message that mentioned the bot, if that is how it was asked.
    message: Message | None = None
    # What that message may be following up.
    last_answer: LastAnswer | None = None

    @property
    def mention(self) -> Message:
        assert self.message is not None
        return self.message

    @property
    def place(self) -> Place:
        return self.target.place

    @property
    def is_public(self) -> bool:
        return self.target.is_public

    @property
    def is_admin(self) -> bool:
        return access.is_admin(self.ctx.viewer)

    @property
    def is_member(self) -> bool:
        return access.is_member(self.ctx.viewer)

    @property
    def session(self) -> str:
        """What a person searches for and opens here is one work session, until they pause."""
        return f"chat:{self.installation.platform.name}"

    def announcing(self, memory_id: int) -> NewMemory:
        return NewMemory(memory_id, self.author, self.say.language)

    def visible_channels(self) -> dict[int, Channel]:
        return self.ctx.visible_channels()


def is_agent(installation: Installation, author: Author, settings: Settings) -> bool:
    return author.kind != "person" or installation.is_listed(author, settings.agents)


def is_member(installation: Installation, message: Message, settings: Settings) -> bool:
    if is_agent(installation, message.author, settings):
        return False
    told = installation.platform.access(message.author.id, message.place, among=frozenset())
    return _role(installation, message.author, told.role, settings) != "guest"


def role_of(installation: Installation, author: Author, place: Place, settings: Settings) -> Role:
    if author.kind != "person":
        return "guest" if _is_outsiders_agent(installation, author, place) else "agent"
    told = installation.platform.access(author.id, place, among=frozenset())
    role = _role(installation, author, told.role, settings)
    return "agent" if role != "guest" and is_agent(installation, author, settings) else role


def standing(
    installation: Installation, user: str, among: Collection[str]
) -> tuple[Role | None, set[str]]:
    """A person's role now, and which channels they can read. Channels are named like `slack:C1`.

    Whoever has left has no role, even if a setting still lists them.
    """
    ids = frozenset(map(identities.id_of, among))
    told = installation.platform.access(user, Place(installation.server, ""), among=ids)
    role = _role(installation, Author(user, ""), told.role, installation.ctx.settings())
    return None if told.left else role, {*map(installation.ref, told.channels)}


def viewer_outside(installation: Installation, person: Author) -> Viewer | None:
    """What a person may see now, when they are in no channel. None if they have left."""
    known = channels.sync(installation)
    told = _ask(
        installation, person, Place(installation.server, ""), known, installation.ctx.settings()
    )
    return None if told.left else _viewer(installation, person, told, None)


def for_request(installation: Installation, request: Request) -> Call:
    target = Target(request.place, request.responder, request.author.id)
    language = request.language if request.responder else None
    follows = not isinstance(request, Command)
    return _call(installation, request.author, target, request.id, language, follows=follows)


def for_message(installation: Installation, message: Message) -> Call:
    last = last_answers.before(installation, message)
    language = language_for(installation, message, last)
    call = _call(installation, message.author, target_of(message), cause_of(message), language)
    return replace(call, message=message, last_answer=last)


def language_for(
    installation: Installation, message: Message, last: LastAnswer | None = None
) -> Language | None:
    """The language in which to answer a message. None leaves a direct one to its author's locale.

    One that says little takes that of the question before it, or of its thread.
    """
    own, earlier = languages.leaning(message.text), last.leaning if last else 0
    counts = abs(own) >= languages.CLEAR or not (earlier or message.place.thread)
    told = languages.first_told(own * counts, earlier)
    if message.direct:
        return told
    channel = installation.known_channel(message.place.channel)
    fixed = installation.ctx.fixed_language(channel.id if channel else 0)
    return fixed or told or installation.place_translator(message.place, message.id).language


def for_reply(
    installation: Installation, author: Author, target: Target, language: Language | None = None
) -> Call:
    """For a reply that answers no request, or for adding to one that is already queued."""
    return _call(installation, author, target, "", language)


def audience_of(installation: Installation, place: Place, settings: Settings) -> Audience:
    readers = installation.platform.readers(place)
    shared = frozenset(map(installation.ref, readers.channels | {place.channel}))
    return Audience(readers.members_only or _made_member(installation, "*", settings), shared)


def for_person(installation: Installation, person: Author) -> Call | None:
    """For a direct message that they did not ask for, so in no channel. None if they have left."""
    place, settings = Place(installation.server, ""), installation.ctx.settings()
    told = _ask(installation, person, place, channels.sync_at_once(installation), settings)
    if told.left:
        return None
    return Call(
        installation=installation,
        ctx=installation.ctx.seen_by(_viewer(installation, person, told, None)),
        say=installation.translator(told.language or settings.language),
        author=person,
        channel=Channel(0, installation.ref(""), place.server, "", public=False, state="fixed"),
        target=Target(place, user=person.id, direct=True),
        cause="",
    )


def target_of(message: Message) -> Target:
    if message.direct:
        return Target(message.place, user=message.author.id, direct=True)
    return Target(message.place)


def cause_of(message: Message) -> str:
    return f"{message.place.channel}:{message.id}"


def _call(
    installation: Installation,
    author: Author,
    target: Target,
    cause: str,
    language: Language | None,
    *,
    follows: bool = False,
) -> Call:
    """Nothing that is written here holds a transaction open, so the platform may be asked after.

    One that `follows` a post is answered in the language of the talk, if the asker's is unknown.
    """
    place = target.place
    known = channels.sync_at_once(installation, also=place.channel)
    channel = next(one for one in known if one.ref == installation.ref(place.channel))
    settings = installation.ctx.settings(channel.id)
    told = Access(role="agent", channels=frozenset([place.channel]))
    if author.kind == "person":
        told = _ask(installation, author, place, known, settings)
    elif _is_outsiders_agent(installation, author, place):
        told = replace(told, role="guest")

    audience = None
    if target.is_public:
        audience = audience_of(installation, place, settings)
    else:
        language = language or told.language
    if language is None and (target.is_public or follows):
        language = installation.place_translator(place).language
    return Call(
        installation=installation,
        ctx=installation.ctx.seen_by(_viewer(installation, author, told, audience)),
        say=installation.translator(language or settings.language),
        author=author,
        channel=channel,
        target=target,
        cause=cause,
    )


def _ask(
    installation: Installation,
    person: Author,
    place: Place,
    known: list[Channel],
    settings: Settings,
) -> Access:
    """What the platform says of a person, with the role that the settings make of it."""
    told = channels.ask_access(installation, person.id, place, known)
    role = _role(installation, person, told.role, settings)
    # Being listed as an agent takes a member's standing away, and gives a guest none.
    is_listed = role == "member" and is_agent(installation, person, settings)
    return replace(told, role="agent" if is_listed else role)


def _is_outsiders_agent(installation: Installation, author: Author, place: Place) -> bool:
    """A shared channel, as in Slack Connect, brings in another organisation's bots too."""
    if not installation.platform.names_guests or author.kind != "agent":
        return False
    return installation.platform.access(author.id, place, among=frozenset()).role == "guest"


def _viewer(
    installation: Installation, author: Author, told: Access, audience: Audience | None
) -> Viewer:
    return Viewer(
        installation.ref(author.id),
        told.role,
        [*map(installation.ref, told.channels)],
        name=author.name,
        audience=audience,
        blocked=installation.restriction(author) == "blocked",
    )


def _role(installation: Installation, author: Author, told: Role, settings: Settings) -> Role:
    identity = installation.ref(author.id)
    if told != "agent" and lists(settings.admins, identity):
        return "admin"
    return "member" if told == "guest" and _made_member(installation, identity, settings) else told


def _made_member(installation: Installation, identity: str, settings: Settings) -> bool:
    """`members = *`, set for one platform, must not promote those whom another calls guests."""
    return not installation.platform.names_guests and lists(settings.members, identity)

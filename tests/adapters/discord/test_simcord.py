"""The story under SimCord, a second judge of what Discord allows."""

import asyncio
from contextlib import closing

import discord
import simcord

from adapters.discord.platform import DiscordPlatform
from bot.bot import Bot
from bot.worker.pool import Worker
from memory_core.config import Config
from memory_core.runtime import Runtime
from tests.support.story import THREAD


def text_of(message):
    return "\n".join([message.content, *(f"{e.title}\n{e.description}" for e in message.embeds)])


async def test_the_story(sqlite_url):
    config = Config(database_url=sqlite_url, language="en", embedding_model="native")
    with closing(Runtime(config)) as runtime:
        platform = DiscordPlatform(config)
        bot = Bot(runtime, platform)

        async def work():
            await asyncio.to_thread(Worker(bot).drain, skip_pauses=True)
            await env.settle()

        async def asks(member, name, channel, **options):
            result = await member.slash(channel, f"memory-{name}", **options)
            await work()
            assert result.ephemeral
            return result.response

        async with simcord.run(platform.client(bot, lambda _: None), settle_timeout=60) as env:
            guild = env.create_guild()
            team = guild.create_role("Team", permissions=discord.Permissions(manage_messages=True))
            people = {
                name: guild.add_member(env.create_user(name, bot=name == "kiro"), roles=[team])
                for name in ("ana", "bruno", "carla", "kiro")
            }
            ana, carla = people["ana"], people["carla"]
            backend = guild.create_text_channel("backend")
            sees = {
                who: discord.PermissionOverwrite(view_channel=True) for who in (ana, env.bot.user)
            }
            hidden = {guild.default_role: discord.PermissionOverwrite(view_channel=False)}
            board = guild.create_text_channel("board", overwrites=hidden | sees)

            opening = await ana.send(backend, THREAD[0][1])
            await opening.create_thread(name="orders")
            (thread,) = backend.threads
            for name, said in THREAD[1:]:
                await people[name].send(thread, said)
            await work()
            offer = thread.last_message
            assert "1=yes 2=no" in offer.content

            await env.restart_bot(platform.client(bot, lambda _: None))
            await ana.click(offer, label="Yes, save it")
            await work()
            assert "we use Postgres" in text_of(thread.last_message)

            await asks(ana, "save", board, notes="Raises land in March " + "& more " * 800)
            assert "nothing" in text_of(await asks(carla, "search", backend, words="raises"))
            assert "Raises land" in text_of(await asks(ana, "get", backend, subject="5"))
            found = await asks(carla, "search", backend, words="orders database")
            assert "Postgres" in text_of(found)

            opened = (await carla.click(found, custom_id="open:4")).followups[-1]
            form = await carla.click(opened, label="Edit")
            edited = {"title": "Orders", "content": "They move to Postgres", "category": "decision"}
            done = await carla.submit_modal(form, edited)
            await work()
            assert "Updated memory 4" in done.response.content

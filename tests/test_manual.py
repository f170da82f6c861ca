"""The manual's links lead somewhere, and its walk through a week works as it is printed."""

import json
import re
import shlex
from contextlib import ExitStack
from pathlib import Path
from urllib.request import Request

from typer.testing import CliRunner

import backcourt
from backcourt.cli import app
from backcourt_offline.truth import read_truth
from tests.needs import TIMEOUT
from tests.stream.processes import eventually, fetch, running
from tests.videos import ffmpeg

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
CODE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def prose(page):
    return CODE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """Name a page's headings as GitHub does."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    assert set(ROOT.glob("docs/**/*.md")) <= {target for target, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/pictures/*")) <= {each for page in PAGES for each, _ in links(page)}


def test_the_source_names_only_pages_that_exist():
    folders = "backcourt", "benchmarks", "models", "offline", "stream", "tests"
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    text = "".join(file.read_text("utf-8") for file in [*files, ROOT / "docker-compose.yml"])
    named = set(re.findall(r"docs/[\w/-]+\.(?:md|yaml)", text))
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []


def mark_both_halves(server, library):
    """Do what the page's Mark button does, at the times that the walk suggests."""
    starts = library.attacks(match="match-011").group_by("period").first().sort("period")
    for t_ms, video_s in zip(starts["start_ms"], (45, 13 * 60), strict=True):
        mark = {"match": "match-011", "t_ms": t_ms, "video_ms": 1000 * video_s}
        request = Request(f"{server.url}/api/library/marks", json.dumps(mark).encode())
        fetch(request, timeout=TIMEOUT).close()


def test_an_analysts_week(tmp_path, monkeypatch):
    blocks = CODE.findall((ROOT / "docs/start/week.md").read_text(encoding="utf-8"))
    script = "".join(text for language, text in blocks if language == "sh")
    monkeypatch.chdir(tmp_path)
    Path("plays.csv").write_text(dict(blocks)["csv"])
    library, printed = backcourt.Library("practice"), {}
    with ExitStack() as servers:
        for line in script.splitlines():
            match shlex.split(line):
                case ["export", setting]:
                    monkeypatch.setenv(*setting.split("="))
                case ["ffmpeg", *arguments]:
                    ffmpeg(*arguments)
                case ["backcourt", "serve", *arguments]:
                    server = servers.enter_context(running("serve", *arguments))
                case ["backcourt", command, *arguments]:
                    if command == "replay":
                        arguments += ["--to", server.url.replace("http", "ws"), "--speed", "0"]
                    done = CliRunner().invoke(app, [command, *arguments], catch_exceptions=False)
                    assert done.exit_code == 0, f"{line}\n{done.output}"
                    printed[command] = done.output
                    if command == "replay":
                        eventually(lambda: len(library.matches()) == 4)
                    if command == "video":
                        mark_both_halves(server, library)
                case _:
                    raise AssertionError(f"not a command of the walk: {line}")

    assert "warning" not in printed["inspect"].lower()
    assert printed["attacks"].count("Kempa") >= 3
    dossier = Path("dossier.html").read_text(encoding="utf-8")
    assert all(play in dossier for play in ("Empty crossing", "Wing transition", "Kempa"))

    # The clips are those of the attacks in which the simulator really ran that play.
    runs = [
        play.end_ms
        for play in read_truth(Path("saturday/match-011/truth.json")).plays
        if (play.team, play.name, play.completed) == ("Northport HC", "Wing transition", True)
    ]
    attacks = library.attacks(match="match-011", team="Northport", play="Wing transition")
    spans = attacks.select("start_ms", "end_ms").rows()
    assert spans
    assert all(any(start < run_ms < end + 3000 for run_ms in runs) for start, end in spans)
    chapters = ffmpeg("-show_chapters", "-of", "json", "clips.mp4", program="ffprobe")
    assert len(json.loads(chapters)["chapters"]) == len(spans)

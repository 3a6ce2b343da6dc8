"""The report on online sessions: why people left, and how well their devices played the clips."""

from collections import Counter
from collections.abc import Sequence

from camstudy.analysis.display import counted, joined
from camstudy.analysis.report import sample
from camstudy.analysis.results import Result
from camstudy.analysis.tables import LeftOut, Table
from camstudy.participants.counting.tally import count_standings
from camstudy.participants.counting.visits import playback
from camstudy.participants.storage.sessions import Session


def leaving(sessions: Sequence[Session]) -> Result:
    """If anybody took part online, count people by standing, and name those who came back late."""
    if not (online := [session for session in sessions if session.online]):
        return Result()
    analysed = Counter(dict(count_standings(s for s in sessions if s.state == "finished")))
    counts = count_standings(sessions)
    rows = [{"ending": how, "n": n, "analysed": analysed[how]} for how, n in counts]
    table = Table("online-endings", rows, "How the sessions ended")
    table.left_out = sample.left_out(sessions)
    result = Result([table])
    stages = Counter(session.stage for session in sessions if session.state == "finished")
    if len(stages) > 1:
        result.sentences.append(
            f"Of the analysed participants, {stages['web']} took part online and "
            f"{stages.total() - stages['web']} in the lab. They are pooled; the column `stage` "
            "tells them apart."
        )
    if lapsed := [session for session in online if session.lapsed]:
        result.sentences.append(
            f"{counted(len(lapsed), 'participant')} left or fell silent, and their slot lapsed."
        )
    if late := [session.participant for session in lapsed if session.progress == "finished"]:
        result.sentences.append(
            f"{joined(late)} came back after that and finished. Their data are kept beside those "
            "of whoever took over the slot."
        )
    return result


def devices(analysed: Sequence[Session], left_out: list[LeftOut]) -> Result:
    """The browsers and screens of the analysed online sessions, with their dropped frames."""
    if not (online := [session for session in analysed if session.online]):
        return Result()
    headings = {"screen": "Width of the window", "dropped_percent": "Dropped frames (%)"}
    note = "Widths are in CSS pixels. Somebody who changed device is listed under the last."
    table = Table("devices", playback(online), "Devices of the online participants", notes=[note])
    table.headings, table.left_out = headings, left_out
    sentences = [
        "Online, a late frame is one that the browser dropped, and response times are on the "
        "browser's clock."
    ]
    if troubled := [session.browser_errors for session in online if session.browser_errors]:
        errors, where = counted(sum(troubled), "error"), counted(len(troubled), "session")
        sentences.append(f"The page reported {errors}, in {where}; their journals have the text.")
    return Result([table], sentences)

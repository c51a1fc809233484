"""What the column titles of a sheet of teams mean."""

import re
import unicodedata
from functools import lru_cache

_TITLES = {
    "id": "id, team id, number, no, nr, num, team number, team no, team nr, team num, team #, "
    "nummer, numero, external id, номер, 编号",
    "label": "label, team label",
    "team": "team, equipe, equipo, squadra, lag, команда, 队伍, チーム, 팀",
    "team_name": "team name, team title, mannschaft, teamnaam, nom de l'équipe, "
    "nombre del equipo, nome da equipe, название команды, 队名, 队伍名称, チーム名, 팀명",
    "name": "name, student, student name, participant, participant name, contestant name, "
    "naam, nom, nombre, nome, имя, фио, 姓名, 氏名, 이름",
    "first_name": "first name, given name, forename, vorname, prénom",
    "last_name": "last name, family name, surname, nachname",
    "display_name": "display name, shown name, scoreboard name, nickname",
    "icpc_id": "icpc id, icpc team id, reservation id",
    "organization": "organisation, organization, org, institution, institute, university, uni, "
    "school, college, affiliation, company, organisation name, organization name, institution "
    "name, university name, school name, long school name, school university, institution "
    "university, universität, hochschule, schule, universiteit, université, universidad, "
    "universidade, università, вуз, университет, школа, 学校, 大学, 所属, 학교",
    "organization_short_name": "short name, institution short name, organisation short name, "
    "organization short name, short school name, abbreviation",
    "organization_id": "organisation id, organization id, org id, institution id, affiliation id",
    "country": "country, country code, nationality, land, pays, país, страна, 国家",
    "groups": "group, groups, group name, group id, category, categories, division, class, site, "
    "region, league, gruppe, kategorie, groupe, grupo, группа, 组别",
    "location": "seat, seat number, seat no, location, table, table number, desk, place, "
    "workstation, computer, pc, platz, sitzplatz, место, 座位, 座位号",
    "room": "room, room number, hall, lab, raum, salle, аудитория",
    "status": "status",
    "username": "username, user, login, login name, account, account name, handle, benutzername, "
    "usuario, логин, 用户名, 账号",
    "password": "password, pass, pwd, pw, passwd, passwort, wachtwoord, mot de passe, contraseña, "
    "senha, пароль, 密码",
    "type": "role, account type, user type, rolle",
    "maybe_type": "type",
    "ip": "ip, ip address",
    "email": "email, e-mail, email address, e-mail address, mail",
    "members": "member, members, member name, members names, team member, team members, team "
    "member name, contestant, contestants, participants, students, player, players, mitglieder, "
    "участники, 队员",
    "coaches": "coach, coaches, coach name, team coach, teacher, тренер, 教练",
}
_FILLERS = {"what", "is", "your", "the", "of", "s", "please", "enter", "full", "or"}
REPEATABLE = ("members", "coaches")


def _spellings(title: str) -> tuple[str, str]:
    """Its words in their order, and sorted."""
    plain = unicodedata.normalize("NFKD", re.sub(r"\(.*?\)", " ", title)).casefold()
    plain = "".join(it for it in plain if not unicodedata.combining(it))
    words = [word for word in re.findall(r"[^\W\d_]+|#", plain) if word not in _FILLERS]
    return "".join(words), "".join(sorted(words))


_MEANINGS = {
    spelling: meaning
    for meaning, titles in _TITLES.items()
    for title in titles.split(", ")
    for spelling in _spellings(title)
}


@lru_cache(maxsize=1024)
def meaning_of(title: str) -> str | None:
    """Letter case, accents, punctuation, word order and remarks in brackets do not matter."""
    meaning = next(filter(None, map(_MEANINGS.get, _spellings(title[:200]))), None)
    if re.search(r"\d", re.sub(r"\(.*?\)", "", title[:200])):  # "Member 2", but no "Team 2"
        return "members" if meaning == "name" else meaning if meaning in REPEATABLE else None
    return meaning

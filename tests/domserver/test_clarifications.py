from domserver.actions import clarifications as actions
from domserver.actions.clarifications import Message
from domserver.auth.audience import JURY, PUBLIC
from domserver.queries import clarifications as queries
from domserver.queries.contests import get_contest


def read(site, audience):
    return site.call(lambda: queries.list_clarifications(get_contest("c", JURY), audience))


def test_an_answer_to_all_quotes_the_question_and_hides_who_asked(site):
    key = site.call(get_contest, "c", JURY).key
    asked = site.call(actions.ask, key, Message(text="Why?", problem="a", from_team="1"))
    site.call(actions.answer, key, asked, "Yes.", to_all=True)
    (seen,) = read(site, PUBLIC)
    assert (seen.text, seen.reply_to_id, seen.problem_id) == ("> Why?\n\nYes.", None, "a")
    assert [(it.reply_to_id, it.is_open) for it in read(site, JURY)] == [
        (None, False),
        (asked, False),
    ]

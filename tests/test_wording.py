"""English and Chinese say the same things."""

import re

import pytest

from autograder import lesson
from autograder.wording import PLACEHOLDER, read_catalogue
from tests.students import ROOT, homework

CATALOGUES = [
    path.relative_to(ROOT).as_posix()
    for folder in ("autograder", "solutions")
    for path in sorted((ROOT / folder).rglob("*en.toml"))
]
TERMS = "假设函数 代价函数 梯度下降 学习率 同时更新 特征缩放 标准化 正规方程 数据泄漏"


@pytest.mark.parametrize("file", CATALOGUES)
def test_both_catalogues_have_the_same_entries_and_placeholders(file):
    english, chinese = (read_catalogue(ROOT / file.replace("en.t", c)) for c in ("en.t", "zh.t"))

    def placeholders(entries):
        return {id: set(PLACEHOLDER.findall(text)) for id, text in entries.items()}

    assert placeholders(english) == placeholders(chinese)
    sentences = [id for id, text in english.items() if len(re.findall("[a-z]{3,} ", text)) > 2]
    assert [id for id in sentences if not re.search("[一-鿿]", chinese[id])] == []


def test_the_lessons_use_the_fields_own_terms():
    text = "".join(p.read_text(encoding="utf-8") for p in ROOT.glob("solutions/*/lesson.zh.md"))
    assert [term for term in TERMS.split() if term not in text] == []


def test_without_a_chinese_font_pictures_are_labelled_in_english(handout, monkeypatch):
    monkeypatch.chdir(handout(language="zh"))
    monkeypatch.setattr(lesson, "CHINESE_FONTS", ())

    assert lesson.label("status.not_started") == homework("hw1").wording()("status.not_started")
    assert not lesson.say("status.not_started").isascii()

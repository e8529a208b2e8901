from memory_core import memo


def test_a_cache_keeps_no_long_text():
    asked = []
    noted = memo.cached(10, longest=3)(asked.append)

    for text in ("abc", "abc", "abcd", "abcd"):
        noted(text)

    assert asked == ["abc", "abcd", "abcd"]

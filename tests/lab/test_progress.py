from litter_lab import progress


def test_a_log_gets_whole_lines_of_progress(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_PERIOD_S", 0)
    assert list(progress.progress("abc", "Reading")) == ["a", "b", "c"]
    log = capsys.readouterr().err
    assert "\r" not in log
    assert any(line.startswith("Reading:  67% 2/3") for line in log.splitlines())


def test_a_short_task_leaves_no_line_in_a_log(capsys):
    list(progress.progress("abc", "Reading"))
    assert capsys.readouterr().err == ""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from lrcore import DataError, Experiment, limits, read_table, run, summarize
from lrcore.data.words import learn_vocabulary, words_of

ENGLISH = ["win", "cash", "prize", "free"], ["lunch", "mum", "home", "late"], ["you", "now", "the", "call", "at", "to"]
CHINESE = ["中奖", "免费", "优惠", "贷款"], ["吃饭", "开会", "回家", "妈妈"], ["今天", "我们", "现在", "你好", "可以"]
JAPANESE = ["無料", "当選", "プレゼント"], ["会議", "ランチ", "宿題"], ["です", "今日は", "ください", "明日の", "連絡"]


def messages(language=ENGLISH, space=" ", rows=120):
    """Each has a word that tells its class, three that tell nothing, and a number of its own."""
    rng, (spam, ham, neutral) = np.random.default_rng(0), language
    labels = rng.choice(["ham", "spam"], rows)
    texts = [
        space.join([rng.choice(spam if label == "spam" else ham), *rng.choice(neutral, 3), str(row)])
        for row, label in enumerate(labels)
    ]
    return pd.DataFrame({"message": texts, "label": labels})


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Don't, don’t 'WIN' £5,000!!", ["don't", "don't", "win", "£", "5", "000"]),
        ("Ｆｒｅｅ cafe\u0301🎉", ["free", "café", "🎉"]),
        ("恭喜，中奖100元", ["恭", "喜", "中", "奖", "100", "元"]),
        ("無料のプレゼントです", ["無", "料", "の", "プレゼント", "です"]),
        ("नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        (" ?! ", []),
    ],
)
def test_what_a_word_is(message, words):
    assert words_of(message) == words


def test_the_vocabulary_comes_from_the_training_rows_alone():
    frame = messages()
    dataset = run(Experiment(), frame).dataset
    (vocabulary,) = dataset.terms.vocabularies
    assert set(vocabulary.words) == set(" ".join(frame.message[dataset.train.ids]).split())
    assert sparse.issparse(dataset.train.X) and sparse.issparse(dataset.test.X)


def test_a_word_counts_once_however_often_it_comes():
    vocabulary, present = learn_vocabulary("m", np.array(["win win WIN now", "now"], dtype=object))
    assert vocabulary.words == ("now", "win")
    assert present.toarray().tolist() == [[1, 1], [1, 0]]
    assert vocabulary.present_in(["win win unheard"]).toarray().tolist() == [[0, 1]]


def test_past_the_limit_the_words_of_most_messages_stay(monkeypatch):
    monkeypatch.setattr(limits, "WORDS", 3)
    vocabulary, present = learn_vocabulary("m", np.array(["d d d d z y", "z c b", "z y a"], dtype=object))
    assert vocabulary.words == ("a", "y", "z")  # among equals, the first in the alphabet
    assert present.toarray().tolist() == [[0, 1, 1], [0, 0, 1], [1, 1, 1]]


@pytest.mark.parametrize("language", [CHINESE, JAPANESE])
def test_languages_without_spaces_train(language):
    table = read_table(messages(language, space="").to_csv(index=False).encode())
    assert run(Experiment(), table).test_accuracy > 0.95


def test_two_text_columns_have_a_vocabulary_each():
    frame = messages().assign(subject="you win")
    terms = run(Experiment(features=["message", "subject"], text=["message", "subject"]), frame).dataset.terms
    assert [text.name for text in terms.vocabularies] == ["message", "subject"]
    assert {"“win” in message", "“win” in subject"} < set(terms.names)


def test_beside_numbers_text_needs_its_role_and_is_not_scaled():
    frame = messages().assign(hour=np.arange(120) % 24)
    frame.loc[:9, "message"] = None
    assert run(Experiment(), frame).dataset.terms.names == ["hour"]
    dataset = run(Experiment(text=["message"], degree=2), frame).dataset
    X = dataset.train.X.toarray()
    assert dataset.terms.names[:2] == ["hour", "hour²"] and dataset.dropped == 0
    assert X[:, :2].std(axis=0) == pytest.approx(1) and set(X[:, 2:].flat) == {0, 1}
    assert (X[:, 2:].any(axis=1) == (dataset.train.ids > 9)).all()


def test_a_text_column_without_any_word():
    frame = messages().assign(marks=["?!", "..."] * 60)
    with pytest.raises(DataError, match="marks holds no word"):
        run(Experiment(features=["marks"], text=["marks"]), frame)
    dataset = run(Experiment(text=["message", "marks"]), frame).dataset
    assert dataset.notes == ("marks: no word in the training rows, so left out.",)


def test_words_get_a_penalty_unless_one_is_picked():
    assert run(Experiment(), messages()).objective.l2 == 0.01  # 84 training rows
    assert run(Experiment(l2=0, iterations=5), messages()).objective.l2 == 0


def test_the_fit_is_scikit_learns():
    frame = messages()
    result = run(Experiment(tol=1e-10), frame)
    train, test = (frame.iloc[rows.ids] for rows in (result.dataset.train, result.dataset.test))
    theirs = make_pipeline(
        CountVectorizer(binary=True, token_pattern=r"\w+"),
        LogisticRegression(C=1 / (result.objective.l2 * len(train)), solver="newton-cholesky", tol=1e-12),
    ).fit(train.message, train.label)
    ours = result.predictor().predict(test)[["p(ham)", "p(spam)"]]
    assert ours.to_numpy() == pytest.approx(theirs.predict_proba(test.message), abs=1e-7)


@pytest.mark.parametrize("features", [None, ["message"]])
def test_free_text_has_no_coefficient_table(features):
    with pytest.raises(DataError, match=r"no sense for the free text in message.*text=\['message'\]"):
        summarize(messages(), "label", features)


def test_spellings_of_free_text_raise_no_note_and_no_question():
    frame = messages().assign(town=["Ulm", "Ulm", "ULM", "Bonn"] * 30)
    frame.loc[:3, "message"] = "k", "K", "See you soon", "see you soon."
    table = read_table(frame.to_csv(index=False).encode())
    assert table.notes == ("town: other spellings were merged into Ulm.",)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("names", [["label", "message"], ["message", "label"]])
def test_messages_of_equal_length_are_not_cut_at_their_spaces(separator, names):
    frame = messages(rows=20)[names]
    table = read_table(frame.to_csv(index=False, header=False, sep=separator).encode())
    assert table.frame.to_numpy().tolist() == frame.to_numpy().tolist()


def test_the_sms_spam_collection_with_nothing_changed(real_data):
    table = read_table(real_data / "harder" / "SMSSpamCollection")
    result = run(Experiment(), table)
    assert len(table.frame) == 5574 and result.dataset.classes == ("ham", "spam")
    assert result.test_accuracy >= 0.975

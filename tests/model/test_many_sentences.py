from comparand.model.encoding import encode_ids, encode_questions, encode_sentences
from comparand.model.models import SHIPPED
from comparand.model.runtime import read_tokenizer
from comparand.text.masking import Question


def test_a_sentence_among_many_is_encoded_as_it_is_alone():
    tokenizer = read_tokenizer(SHIPPED / "en")
    sentences = [f"The Z{number} is faster than <other_entity>." for number in range(700)]
    questions = [Question.from_tags(sentence) for sentence in sentences]
    for encode, items in ((encode_ids, sentences), (encode_sentences, sentences), (encode_questions, questions)):
        assert encode(tokenizer, items) == [encode(tokenizer, [item])[0] for item in items]

import pytest

from comparand.text.markup import own_words


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("It logs me out.\n\nDeveloper response: Sorry! Tunely beats Bopbox.", "It logs me out."),
        ("Cold room. Response from the owner (2 May 2024): We beat Initel.", "Cold room."),
        ("Slow<br><br>Reply from Tunely Ltd: Bopbox is slower.", "Slow<br><br>"),
        ("Slow.\nOwner's reply\nGreat to hear from you.\nUPDATE: Bopbox wins.", "Slow. UPDATE: Bopbox wins."),
        ('Crashes. Developer reply: "Reinstall it." Going to Bopbox.', "Crashes. Going to Bopbox."),
        ("Lenta. Respuesta del desarrollador: somos mejores que Bopbox", "Lenta."),
        ("Slow app Developer response: We beat Bopbox.", "Slow app"),
        ("Slow. Developer Response , Sorry! We beat Bopbox.", "Slow."),
        ("Slow. [Developer response] We beat Bopbox.", "Slow."),
        ("Cold.\nResponse from the owner a month ago We beat Initel.", "Cold."),
        ("Cold.\nResponse from Ann L, General Manager at Hotel Acme\nWe beat Initel.", "Cold."),
        ("Slow.\nA developer has responded on Mar 14, 2024 @ 3:04pm\nWe beat Bopbox.", "Slow."),
        ("Slow.\nTunely replied: Hi Ann, we beat Bopbox.", "Slow."),
        ("Lent.\nRéponse de l'établissement\u00a0: Nous battons Initel.", "Lent."),
        ("I disagree with this:\n> Bopbox is much faster\n\nNo.", "I disagree with this: No."),
        ("<p>&gt; Bopbox is much faster</p><p>No.</p>", "<p> <p>No.</p>"),
        ("[quote author=ann][quote=bob]Tunely wins[/quote] Bopbox wins[/quote] Never.", "Never."),
        ('You said "Bopbox is faster". Never.', ". Never."),
        ("It is~~better than Bopbox~~ worse.", "It is worse."),
        ('<span style="text-decoration: line-through">Beats Bopbox.</span> Not now.', "Not now."),
        ("See example.co.uk/bopbox-vs-tunely or [this](/r/bopbox/1)", "See or this"),
        ("See https://example.org/wiki/Über\\_Bopbox now", "See now"),
        ("太卡了 开发者回复：我们比美居好", "太卡了"),
        ("&gt; Bopbox is much faster\r\n\r\nNo. Tunely > Bopbox", "No. Tunely > Bopbox"),
        ("Ann wrote:\n> Bopbox is faster.\n>\n> Much faster.\nNot here.", "Ann wrote: Not here."),
        ("[quote=ann]Bopbox wins[/quote] Never.", "Never."),
        ("~~Better than Bopbox.~~ Not now.", "Not now."),
        ("[STRIKE]Better than\nBopbox.[/STRIKE] <del>Fast.</del> Not now.", "Not now."),
        ("g\u0336o\u0336o\u0336d\u0336 bad", "bad"),
        ("[Tunely](https://example.com/why-i-left-bopbox?a=1) is better", "Tunely is better"),
        ("See example.com/bopbox-is-better, or www.example.org/bopbox.", "See , or ."),
        ("见https://example.com/bopbox比美居好", "见 比美居好"),
    ],
)
def test_others_words_are_blanked_in_place(text, kept):
    blanked = own_words(text)
    assert " ".join(blanked.split()) == kept
    assert all(new == old or (new == " " and old not in "\r\n") for new, old in zip(blanked, text, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "Bopbox > Tunely",
        "Bopbox\n> Tunely in every way\nReally.",
        ">>> Bopbox by a long way\nTry it.",
        "> Bopbox in every way",
        "> Bopbox\nTry it.",
        "Pros:\n\n> faster than Bopbox\n\nCons:\n> too many ads in it",
        "> install the app\n> hear ten ads\n> go back to Bopbox\n\n1/10",
        "Developer response: none. Going to Bopbox.",
        "Sound: good. Developer response: much faster than Bopbox's",
        "I liked the developer response: they fixed it, unlike Bopbox.",
        "Reply from Support: nothing useful. Going to Bopbox.",
        "Broken. Seller replied: no refund. Going to Bopbox.",
        "Great Developer Response\nBopbox never answers",
        "Light.\nBass response: deeper than on the Bopbox",
        "Broken.\nCustomer service response: we waited a month. Going to Bopbox.",
        "好用~~比美居好~~",
        "Booking.com/Expedia are cheaper",
    ],
)
def test_the_reviewers_words_stay(text):
    assert own_words(text) == text

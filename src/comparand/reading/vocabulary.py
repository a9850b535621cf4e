"""The words of which column names are made, each brought to one English word."""

import re
import unicodedata
from functools import lru_cache

# Accents are left out here, as they are when a name is looked up.
_SYNONYMS = {
    "review": "reviews rezension rezensionen avis resena resenas resenha critica critique recensione ulasan "
    "erfahrungsbericht temoignage depoimento 评论 評論 评价 評價 点评 點評 短评 书评 影评 口碑 初评 レビュー 口コミ",
    # The review's text in some exports, and its stars in others.
    "appraisal": "bewertung bewertungen avaliacao valoracion evaluacion evaluation bewertungs valutazione beoordeling",
    "comment": "comments kommentar commentaire commentaires comentario comentarios commento remark remarks "
    "observaciones observacoes remarques anmerkung anmerkungen 留言 心得 コメント",
    "text": "texts txt selftext texte texto testo 文本 文字",
    "body": "cuerpo corpo corps 正文 内文 內文 本文",
    "content": "contents inhalt contenu contenido conteudo 内容 內容",
    "feedback": "opinion opiniones opiniao meinung verbatim testimonial fazit 反馈 反饋 意见 意見 回饋",
    "sentence": "sentences tweet 句子",
    "message": "msg snippet post mensaje mensagem nachricht",
    "description": "desc details detail descripcion descricao beschreibung 描述 详情 詳情",
    "title": "titel titre titulo titolo 标题 標題 题目 タイトル",
    "headline": "heading header uberschrift ueberschrift encabezado titular intitule",
    "summary": "subject betreff zusammenfassung resumen resumo resume asunto assunto objet sujet 摘要 主题 主題 主旨",
    "pros": "pro like liked likes love positive positives advantages strengths vorteile positiv ventajas vantagens "
    "avantages positivo positivos positif positifs forts fuertes fortes gostou gusto aime gefallen starken pluspunten "
    "优点 優點 最满意 满意",
    "cons": "con dislike disliked dislikes hate least negative negatives disadvantages weaknesses drawbacks nachteile "
    "negativ kontra contra contras desventajas desvantagens inconvenientes inconvenients negativo negativos negatif "
    "negatifs faibles debiles fracos schwachen minpunten 缺点 缺點 最不满意 不满意 不足",
    "product": "products produkt produit producto produto prodotto 产品 產品 商品 宝贝 製品",
    "app": "application software game aplicacion aplicativo anwendung juego jogo jeu spiel "
    "应用 應用 软件 軟體 游戏 遊戲",
    "business": "webshop hotel restaurant restaurante airline etablissement unterkunft establecimiento estabelecimento "
    "negocio 酒店 餐厅 车型 车系",
    "place": "venue",
    "brand": "marke marque marca manufacturer hersteller 品牌",
    "company": "shop empresa entreprise unternehmen firma firm enseigne 公司 店铺",
    "model": "modell modele modelo 型号 型號",
    "item": "items artikel articulo artigo",
    "name": "names nombre nome nom bezeichnung libelle 名称 名稱 名字 名",
    "date": "datum fecha day datetime dt 日期 日付 日時 投稿日",
    "time": "timestamp ts unix epoch millis ms seconds hora heure zeit zeitpunkt uhrzeit temporal horodateur "
    "zeitstempel 时间 時間 时间戳",
    "created": "create creation added erstellt erstellung creacion creado criacao criado cree 创建",
    "published": "submit submitted submission publish publication posted written reviewed recorded pub veroffentlicht "
    "veroffentlichung verfasst publicacion publicacao publicado publie abgabe bewertet avaliado depose depot envio "
    "alta 发表 發表 发布 發佈 發布 提交",
    "updated": "update modified modification aktualisiert aktualisierung anderung actualizacion actualizado "
    "modificacion modificado atualizacao atualizado alteracao actualisation mise 更新",
    "edited": "edit revised bearbeitet geandert editado edicion edicao modifie 修改",
    "rating": "ratings rate rated calificacion puntuacion classificacao pontuacao notation wertung puntaje "
    "clasificacion voto 评分 評分 评级 評級 評等 打分 評価",
    "stars": "star sterne etoiles estrellas estrelas stelle sterren 星级 星級 星数 星等",
    "score": "grade punkte punktzahl 分数 分數 得分",
    "note": "nota",
    "overall": "general geral globale gesamt 总体 综合 整體",
    "id": "guid uuid identifier identificador identifiant kennung codigo 编号 編號",
    "version": "ver versao versione 版本 版本号 版本號",
    "language": "lang locale sprache idioma langue lingua 语言 語言 言語",
    "translation": "translated english traduccion traducido traducao traduzido traduction traduit ubersetzung "
    "ubersetzt eng englisch ingles anglais localized deepl 翻译 翻譯 译文",
    "reply": "replies replied response responses responded antwort respuesta resposta reponse developer dev owner "
    "seller merchant vendor management admin entwickler desarrollador desenvolvedor developpeur vendedor vendeur resp "
    "reactie risposta handler handlers verkaufer verkaufers inhaber marchand proprietaire propietario proprietario "
    "lojista moderator official 回复 回覆 答复 回應 开发者 開發者 商家 卖家 賣家 客服 掌柜 解释 返信",
    "person": "user users reviewer author consumer customer buyer member profile guest respondent autor auteur usuario "
    "utilisateur nutzer benutzer verfasser cliente client kunde kunden 用户 用戶 使用者 会员 會員 买家 買家 顾客 客户 "
    "作者 评论人 评论者 評論者 评价人 人 者",
    "personal": "nick nickname username displayname handle screen email mail correo bio flair signature surname "
    "firstname lastname vorname nachname prenom apellido address adresse direccion endereco street zip postcode postal "
    "key token ip tel telephone telefon telefono telefone 昵称 暱稱 姓名 地址 电话 邮箱",
    "staff": "agent assignee assigned employee rep manager contact driver courier host doctor patient by who from to "
    "mitarbeiter berater agente atendente conseiller",
    "link": "links url uri href permalink image images img avatar photo photos video slug enlace lien 链接 連結 图片 "
    "头像 网址",
    "count": "counts total num number votes vote upvotes helpful helpfulness useful thumbs length len average avg "
    "price days anzahl numero votos util utile hilfreich toxicity spam relevance confidence probability 数 數 数量 "
    "点赞 有用 价格",
    "kind": "type status state country territory region market marketplace storefront nationality source channel "
    "category plan tier segment role job industry verified sentiment polarity size color colour variant variation "
    "style land pais pays kategorie categoria categorie typ tipo canal kanal 类型 類型 状态 国家 地区 来源 分类 类别 "
    "规格 颜色 情感 级别",
    "aside": "location city tags spec specs question keywords 标签 参数 属性",
    "device": "os android ios sdk browser platform gerat dispositivo appareil plataforma 设备 机型 系统",
    "elsewhen": "scraped scrape crawled crawl fetched collected exported retrieved imported stored inserted ingested "
    "indexed synced loaded purchase purchased order stay visit visited travel flown experience birth release released "
    "joined deleted kauf compra achat pedido commande bestell seen extracted extraction download downloaded import "
    "export sync delivery delivered entrega livraison liefer reise estancia estadia sejour check 购买 購買 下单 订单 "
    "采集 抓取 爬取 删除 注册",
    "code": "asin sku package bundle",
    "not": "didn don nicht nao pas no",
}
_FILLERS = (
    "a and the of on in is your you do did what most this since utc gmt iso local full main raw original "
    "attributes attribute label value data node fields feed entry im last info de del la el "
    "y da em e du d l le et der des am und jour ultima ultimo derniere zuletzt points puntos pontos 的 原文"
)

_CONCEPTS = dict.fromkeys(_FILLERS.split(), "")
_CONCEPTS |= {word: concept for concept, words in _SYNONYMS.items() for word in (concept, *words.split())}
_UNSPACED = "|".join(sorted((word for word in _CONCEPTS if word >= "\u3040"), key=len, reverse=True))
_WORD = re.compile(rf"{_UNSPACED}|(?:(?!{_UNSPACED})[\u3040-\u9fff])+|[^\W\d_\u3040-\u9fff]+")
_LANGUAGE_SUFFIX = re.compile(r"[\W_](?:en|de|fr|es|pt|it|nl|pl|ru|tr|sv|ar|ja|ko|zh)\W?$")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WISH = re.compile(r"(?:would|'d) (?:you )?like")
_LONGEST_NAME = 150


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`reviewPostedAt`, `review_posted_at` and 评论发表 all begin ("review", "published"). Fillers are left out."""
    if len(name) > _LONGEST_NAME:
        return ()
    bare = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)))
    found = _WORD.findall(_LANGUAGE_SUFFIX.sub(" translation", _WISH.sub("", _CAMEL_HUMP.sub(" ", bare).lower())))
    words = tuple(filter(None, (_CONCEPTS.get(part, part) for word in found for part in _compound(word))))
    if "data" in found[:1] and not re.search("[./]", name) and not {"text", "body", "content"} & {*words}:  # Portuguese
        return ("date", *words)
    return ("cons",) if {"not", "pros"} <= {*words} else words


def _compound(word: str) -> tuple[str, ...]:
    """Split a name such as "reviewtext" or "Bewertungsdatum" into its two known words."""
    for cut in () if word in _CONCEPTS else range(3, len(word) - 1):
        for first in (word[:cut], word[:cut].removesuffix("s")):
            if _CONCEPTS.get(first) and _CONCEPTS.get(word[cut:]):
                return first, word[cut:]
    return (word,)

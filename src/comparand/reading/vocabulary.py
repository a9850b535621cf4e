"""The words of which column names are made, each brought to one English word."""

import re
import unicodedata
from functools import lru_cache

_SYNONYMS = {
    "review": "reviews rezension avis reseña recensione 评论 評論 评价 評價 点评 點評 短评 书评 影评 口碑 初评",
    "comment": "comments kommentar commentaire comentario commento remark remarks 留言 心得",
    "text": "texts txt texte texto testo 文本 文字",
    "body": "正文 内文 內文",
    "content": "contents inhalt contenu contenido 内容 內容",
    "feedback": "opinion verbatim testimonial bewertung 反馈 反饋 意见 意見 回饋",
    "sentence": "sentences tweet 句子",
    "message": "msg snippet post answer",
    "description": "desc details detail 描述 详情 詳情",
    "title": "titel titre título titulo titolo 标题 標題 题目",
    "headline": "heading header",
    "summary": "subject betreff 摘要 主题 主題 主旨",
    "pros": "pro like liked likes love positive positives advantages strengths vorteile 优点 優點 最满意 满意",
    "cons": "con dislike disliked dislikes hate least negative negatives disadvantages weaknesses drawbacks nachteile "
    "缺点 缺點 最不满意 不满意 不足",
    "product": "products produkt produit producto 产品 產品 商品 宝贝",
    "app": "application software game 应用 應用 软件 軟體 游戏 遊戲",
    "business": "webshop hotel restaurant airline 酒店 餐厅 车型 车系",
    "brand": "marke marque marca manufacturer 品牌",
    "company": "shop 公司 店铺",
    "model": "型号 型號",
    "item": "items",
    "name": "名称 名稱 名字 名",
    "date": "datum fecha day datetime dt 日期",
    "time": "timestamp ts unix epoch millis ms seconds 时间 時間 时间戳",
    "created": "create creation submit submitted submission published publish publication posted written reviewed "
    "added pub 发表 發表 发布 發佈 發布 创建 提交",
    "updated": "update modified edited 更新 修改",
    "rating": "ratings rate rated 评分 評分 评级 評級 評等 打分",
    "stars": "star sterne étoiles estrellas 星级 星級 星数 星等",
    "score": "grade 分数 分數 得分",
    "overall": "general 总体 综合 整體",
    "id": "guid uuid identifier 编号 編號",
    "version": "ver 版本 版本号 版本號",
    "reply": "replies replied response responses responded antwort developer dev owner seller merchant vendor "
    "management admin 回复 回覆 答复 回應 开发者 開發者 商家 卖家 賣家 客服 掌柜 解释",
    "person": "user users reviewer author consumer customer buyer member profile guest 用户 用戶 使用者 会员 會員 "
    "买家 買家 顾客 客户 作者 评论人 评论者 評論者 评价人 人 者",
    "nickname": "nick username displayname handle email bio job role 昵称 暱稱 姓名",
    "link": "links url uri href permalink image images img avatar photo photos video slug 链接 連結 图片 头像 网址",
    "count": "counts total num votes vote helpful helpfulness useful thumbs length len average avg price "
    "数 數 数量 点赞 有用 价格",
    "kind": "type status state language lang locale country territory region location address city source category "
    "tags sentiment polarity size color colour variant variation style spec specs question "
    "类型 類型 状态 语言 国家 地区 地址 来源 分类 类别 标签 参数 属性 规格 颜色 情感 级别",
    "device": "os android ios sdk browser 设备 机型 系统",
    "elsewhen": "scraped scrape crawled crawl fetched collected exported retrieved purchase purchased order birth "
    "release released joined deleted 购买 購買 下单 订单 采集 抓取 爬取 删除 注册",
    "code": "asin sku package bundle",
}
_FILLERS = (
    "a about and the of on in is your you do did what best most this since utc gmt iso local full main raw original "
    "attributes attribute label value data node fields feed entry im last 的 原文"
)

_CONCEPTS = {word: concept for concept, words in _SYNONYMS.items() for word in (concept, *words.split())}
_CONCEPTS |= dict.fromkeys(_FILLERS.split(), "")
_CHINESE = "|".join(sorted((word for word in _CONCEPTS if word >= "\u3400"), key=len, reverse=True))
_WORD = re.compile(rf"{_CHINESE}|(?:(?!{_CHINESE})[\u3400-\u9fff])+|[^\W\d_\u3400-\u9fff]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST_NAME = 150


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    spaced = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", name)).lower()
    words = (_CONCEPTS.get(part, part) for word in _WORD.findall(spaced) for part in _compound(word))
    return tuple(word for word in words if word)


def words_of(name: str) -> tuple[str, ...]:
    """`reviewCreatedAt`, `review_created_at` and 评论发表 all begin ("review", "created"). Fillers are left out."""
    return _words(name) if len(name) <= _LONGEST_NAME else ()


def _compound(word: str) -> tuple[str, ...]:
    """Split a name such as "reviewtext" into its two known words."""
    if word not in _CONCEPTS:
        for cut in range(3, len(word) - 1):
            if _CONCEPTS.get(word[:cut]) and _CONCEPTS.get(word[cut:]):
                return word[:cut], word[cut:]
    return (word,)

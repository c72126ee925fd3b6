"""Rebuilds `reddit-splitter`. Needs the extra `neural`, and downloads a public model's vectors.

python -m training.reddit_splitter EWT_TRAIN.conllu.gz POSTS.ndjson.zst...
"""

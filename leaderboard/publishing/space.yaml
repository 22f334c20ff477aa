# `deploy` puts this at the top of the README that it uploads, with Gradio's version added.
title: GEC Leaderboard
short_description: A GEC leaderboard that screens entries for metric gaming
sdk: gradio
app_file: app.py
python_version: "3.11"
hf_oauth: true
tags: [leaderboard, grammatical-error-correction]

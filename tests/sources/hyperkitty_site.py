"""Serves an mbox with the real HyperKitty on loopback. Run by the system's Python: hyperkitty_site.py FOLDER MBOX.

It prints its URL once it listens. A mail whose subject holds BREAKS gets an attachment that the export cannot write.
"""

import contextlib
import email.policy
import mailbox
import sys
from pathlib import Path
from wsgiref.simple_server import WSGIRequestHandler, make_server

import django
import mailmanclient
from django.conf import settings

LIST = "dev@lists.example.org"
folder, mbox = map(Path, sys.argv[1:])
urlpatterns = []


def without_mailman(*arguments, **options):
    raise mailmanclient.MailmanConnectionError("there is no Mailman")


# HyperKitty would call Mailman's REST API about each list and sender.
mailmanclient.Client = without_mailman
settings.configure(
    SECRET_KEY="made up",
    ALLOWED_HOSTS=["127.0.0.1"],
    SITE_ID=1,
    USE_TZ=True,
    TIME_ZONE="UTC",
    ROOT_URLCONF=__name__,
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    INSTALLED_APPS=[
        *(
            f"django.contrib.{name}"
            for name in ("auth", "contenttypes", "sessions", "sites", "messages", "staticfiles")
        ),
        *["hyperkitty", "django_mailman3", "django_gravatar", "compressor", "haystack", "django_q", "rest_framework"],
        *["allauth", "allauth.account", "allauth.socialaccount"],
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django_mailman3.context_processors.common",
                    "hyperkitty.context_processors.common",
                ]
            },
        }
    ],
    STATIC_URL="/static/",
    STATIC_ROOT=str(folder),
    LOGIN_URL="account_login",
    LOGOUT_URL="account_logout",
    COMPRESS_ENABLED=False,
    COMPRESS_PRECOMPILERS=(),
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
    Q_CLUSTER={"orm": "default", "timeout": 30, "retry": 60},
    EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
    HYPERKITTY_BATCH_MODE=True,
    MAILMAN_REST_API_URL="",
    MAILMAN_REST_API_USER="",
    MAILMAN_REST_API_PASS="",
)
django.setup()


class Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


def main():
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.urls import include, path
    from hyperkitty.lib.incoming import DuplicateMessage, add_to_list
    from hyperkitty.models import Attachment, Email

    urlpatterns.extend([path("archives/", include("hyperkitty.urls")), path("", include("django_mailman3.urls"))])
    urlpatterns.append(path("accounts/", include("allauth.urls")))
    call_command("migrate", verbosity=0, skip_checks=True)
    for mail in mailbox.mbox(mbox, lambda file: email.message_from_binary_file(file, policy=email.policy.default)):
        with contextlib.suppress(DuplicateMessage):
            add_to_list(LIST, mail)
    for mail in Email.objects.filter(subject__contains="BREAKS"):
        Attachment.objects.create(email=mail, counter=9, name="x", content_type="untyped", content=b"x", size=1)
    server = make_server("127.0.0.1", 0, get_wsgi_application(), handler_class=Quiet)
    print(f"http://127.0.0.1:{server.server_port}/archives/list/{LIST}/", flush=True)
    server.serve_forever()


main()

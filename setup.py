from configparser import ConfigParser

from setuptools import setup

settings = ConfigParser()
settings.read("settings.ini")
lists = settings["DEFAULT"]
setup(install_requires=lists["requirements"].split(), extras_require={"dev": lists["dev_requirements"].split()})

from configparser import ConfigParser

from setuptools import find_namespace_packages, setup

settings = ConfigParser()
settings.read("settings.ini")
lists = settings["DEFAULT"]
book = lists["book_requirements"].split()  # what the chapters and the studies need besides
records = {"dslvm_nb.studies.results": "benchmarks/results"}  # so that the results pages run outside a clone
setup(
    install_requires=lists["requirements"].split(),
    extras_require={"book": book, "dev": book + lists["dev_requirements"].split()},
    packages=[*find_namespace_packages(include=["dslvm_nb*"], exclude=["*__pycache__"]), *records],
    package_dir=records,
)

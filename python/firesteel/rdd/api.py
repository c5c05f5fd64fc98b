"""The class that jobs see, and what else they import from pyspark.rdd."""

from __future__ import annotations

from typing import Any, NoReturn

from firesteel.rdd.pairs import Pairs


def needs_jvm(name: str) -> Any:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError(f"Firesteel does not support {name}, which needs a JVM")

    return refuse


class RDD(Pairs):
    _profile: Any = None

    def toDF(self, schema: Any = None, sampleRatio: float | None = None) -> Any:
        return self.ctx.sessions[0].createDataFrame(self, schema, sampleRatio)

    def withResources(self, profile: Any) -> RDD:
        """A profile only tunes a cluster."""
        self._profile = profile
        return self

    def getResourceProfile(self) -> Any:
        return self._profile

    def barrier(self) -> NoReturn:
        raise NotImplementedError("Firesteel does not support RDD.barrier")

    saveAsHadoopDataset = needs_jvm("RDD.saveAsHadoopDataset")
    saveAsHadoopFile = needs_jvm("RDD.saveAsHadoopFile")
    saveAsNewAPIHadoopDataset = needs_jvm("RDD.saveAsNewAPIHadoopDataset")
    saveAsNewAPIHadoopFile = needs_jvm("RDD.saveAsNewAPIHadoopFile")
    saveAsSequenceFile = needs_jvm("RDD.saveAsSequenceFile")
    _jrdd = property(needs_jvm("RDD._jrdd"))

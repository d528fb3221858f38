"""Classes of scikit-learn, which is optional. Import this late: it takes a second to load."""

from sklearn import exceptions
from sklearn.utils.metadata_routing import MetadataRequest

from exactwfa import errors


class NotFittedError(errors.NotFittedError, exceptions.NotFittedError):  # type: ignore[misc]
    """It can be caught as ours or as scikit-learn's."""


def related_request(owner: str, alias: bool | str | None) -> MetadataRequest:
    request = MetadataRequest(owner=owner)
    request.fit.add_request(param="related", alias=alias)
    return request

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_classifier_multioutput,
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import aid

EXCLUDED = {"check_classifier_multioutput": "it wants thresholds of 0.5, and ours are tuned"}


@parametrize_with_checks([aid.AIDClassifier()], expected_failed_checks=lambda _: EXCLUDED)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_excluded_check_passes_without_tuned_thresholds():
    check_classifier_multioutput("AIDClassifier", aid.AIDClassifier(protocol="paper"))


def test_data_frames_name_the_inputs_and_the_labels(table):
    check_dataframe_column_names_consistency("AIDClassifier", aid.AIDClassifier())
    X, Y = pd.DataFrame(table[0], columns=["a, b", "group", "y0", "id"]), table[1]
    X["id"] = range(len(X))
    model = aid.AIDClassifier().fit(X, pd.DataFrame(Y, columns=list("uvw")), X.id // 20).model_
    assert (model.feature_names, model.labels) == (list(X), list("uvw"))
    assert aid.AIDClassifier().fit(X, Y).model_.labels == ["y0_", "y1", "y2"]


def test_it_answers_as_its_model_does_and_pickles(table):
    X, Y = table
    estimator = pickle.loads(pickle.dumps(aid.AIDClassifier(unfamiliar=0.01).fit(X, Y)))
    said = pd.DataFrame(estimator.model_.predict(X * 2, scores=True))
    assert said["unfamiliar"].any()
    np.testing.assert_array_equal(estimator.predict(X * 2), said[["y0", "y1", "y2"]])
    np.testing.assert_array_equal(estimator.predict_proba(X * 2), said.filter(like="_score"))


@pytest.mark.parametrize("labels", [2, 3])
def test_it_works_in_a_pipeline_a_search_and_a_cross_validation(table, labels):
    X, Y = table[0], table[1][:, :labels]
    pipeline = make_pipeline(StandardScaler(), aid.AIDClassifier())
    grid = {"aidclassifier__c": [1e-9, 1.0], "aidclassifier__optimize": ["hamming"]}
    search = GridSearchCV(
        pipeline, grid, scoring="neg_mean_squared_error", cv=3, error_score="raise"
    )
    assert search.fit(X, Y).best_params_["aidclassifier__c"] == 1.0
    assert cross_val_score(pipeline, X, Y, scoring="f1_micro", cv=3).min() > 0.8
    assert cross_val_score(pipeline, X, Y, scoring="roc_auc", cv=3).min() > 0.9
    assert roc_auc_score(Y, cross_val_predict(pipeline, X, Y, method="predict_proba")) > 0.9


def test_groups_are_routed_to_the_inner_folds(table):
    X, Y = table
    groups = np.arange(len(X)) // 20
    with sklearn.config_context(enable_metadata_routing=True):
        estimator = aid.AIDClassifier().set_fit_request(groups=True)
        search = GridSearchCV(estimator, {"method": ["aid"]}, cv=GroupKFold(2))
        model = search.fit(X, Y, groups=groups).best_estimator_.model_
    assert model == aid.train(X, Y, groups=groups) != aid.train(X, Y)


def test_a_matrix_of_classes_is_refused(table):
    with pytest.raises(aid.Error, match="only 0 and 1"):
        aid.AIDClassifier().fit(table[0], table[1] * [1, 2, 3])

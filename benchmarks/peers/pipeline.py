"""The pandas and LightGBM pipeline that the peers serve."""

import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder


def fitted(train, target):
    rows = pd.read_csv(train)
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    encode = make_column_transformer(
        (codes, make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    pipeline = make_pipeline(encode, LGBMClassifier(verbose=-1, n_jobs=1))
    return pipeline.fit(rows.drop(columns=target), rows[target])

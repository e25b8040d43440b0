"""What a model says after one context."""


def distribution_after(model, context):
    return model.distribution(model.read(context))[0]


def predict_after(encoder, context):
    return encoder.read(context).columns[-1]

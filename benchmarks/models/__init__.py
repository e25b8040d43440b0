"""Each kind of model beside its peers and its published figures."""

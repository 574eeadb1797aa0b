nf_add_engine(classify nf_hmc)

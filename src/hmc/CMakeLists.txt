nf_add_engine(hmc nf_gp)

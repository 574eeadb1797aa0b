---@meta nearfield.native.gp

-- `who` is the public function, which starts each error message.
local gp = {}

---@class nearfield.native.gp.Process
---@field covariance userdata
---@field parameters? nearfield.Array the covariance's, then the noise
---@field points nearfield.Array
---@field sites nearfield.Array from `embed`
---@field values nearfield.Array less `offset`
---@field offset number
---@field known_noise? nearfield.Array
---@field monomials? nearfield.Array two columns from 0 for each basis function of the trend, -1 for none
---@field centers nearfield.Array
---@field scales nearfield.Array
---@field is_profiled? boolean whether the likelihood is at its best common factor of the variances
---@field conditioning? nearfield.Array for Vecchia's likelihood: rows of earlier sites from 0, each ending in its own

---@class nearfield.native.gp.Posterior
---@field factor nearfield.Array only its upper triangle is set
---@field basis nearfield.Array
---@field triangle nearfield.Array
---@field jitter number
---@field log_determinant number

---@class nearfield.native.gp.Solution
---@field weights nearfield.Array
---@field coefficients nearfield.Array
---@field squares nearfield.Array

---@class nearfield.native.gp.Prediction
---@field mean nearfield.Array a column for each set of values
---@field variance? nearfield.Array
---@field mean_gradient? nearfield.Array
---@field variance_gradient? nearfield.Array

---@alias nearfield.native.gp.Wanted { variance: boolean?, gradient: boolean? }

---@param dimension integer
---@param parameter_count integer
---@param terms { variance: integer, first: integer, last: integer }[]
---@param factors { shape: string, power: integer, first: integer, last: integer }[]
---@param axes { column: integer, length: integer, period: number, is_sine: boolean }[]
---@return userdata
function gp.covariance(dimension, parameter_count, terms, factors, axes) end

---@param covariance userdata
---@param points nearfield.Array
---@return nearfield.Array
function gp.embed(covariance, points) end

---The prior covariance, with a row for each query and a column for each site.
---@param who string
---@param process nearfield.native.gp.Process
---@param queries nearfield.Array
---@return nearfield.Array
function gp.prior(who, process, queries) end

---@param who string
---@param process nearfield.native.gp.Process
---@param earlier? nearfield.native.gp.Process the same on its first sites
---@param earlier_posterior? nearfield.native.gp.Posterior
---@return nearfield.native.gp.Posterior
function gp.condition(who, process, earlier, earlier_posterior) end

---@param who string
---@param process nearfield.native.gp.Process
---@param posterior nearfield.native.gp.Posterior
---@param values nearfield.Array a row for each set
---@return nearfield.native.gp.Solution
function gp.solve(who, process, posterior, values) end

---@param who string
---@param process nearfield.native.gp.Process
---@param posterior nearfield.native.gp.Posterior
---@param solution nearfield.native.gp.Solution
---@param queries nearfield.Array
---@param wanted nearfield.native.gp.Wanted
---@return nearfield.native.gp.Prediction
function gp.predict(who, process, posterior, solution, queries, wanted) end

---@param who string
---@param process nearfield.native.gp.Process
---@param posterior nearfield.native.gp.Posterior
---@param solution nearfield.native.gp.Solution
---@return nearfield.Array mean, nearfield.Array variance
function gp.leave_one_out(who, process, posterior, solution) end

---The posterior covariance of the queries.
---@param who string
---@param process nearfield.native.gp.Process
---@param posterior nearfield.native.gp.Posterior
---@param queries nearfield.Array
---@return nearfield.Array
function gp.joint(who, process, posterior, queries) end

---Turns each row of standard normal values into a draw less the mean.
---@param who string
---@param process nearfield.native.gp.Process
---@param posterior nearfield.native.gp.Posterior
---@param queries nearfield.Array
---@param rows nearfield.Array
function gp.draw(who, process, posterior, queries, rows) end

---@param who string
---@param process nearfield.native.gp.Process
---@return number value, nearfield.Array gradient in the logarithms of the parameters
function gp.likelihood(who, process) end

---@param who string
---@param process nearfield.native.gp.Process
---@param search { freedoms: nearfield.Array, steps: integer, tolerance: number, rival: number }
---@return { parameters: nearfield.Array, reached: number, scale: number, evaluations: number }
function gp.maximize(who, process, search) end

---Without `queries`, predicts a `share` of the sites from the others.
---@param who string
---@param process nearfield.native.gp.Process
---@param request { tree: any, neighbors: integer, values: nearfield.Array, queries: any, places: any, share: any }
---@param wanted nearfield.native.gp.Wanted
---@return nearfield.native.gp.Prediction
function gp.predict_locally(who, process, request, wanted) end

---Adds `amplitudes` for each path, and `frequencies` for each `batch` of them, to the request, and returns it.
---@param process nearfield.native.gp.Process
---@param request { count: integer, paths: integer, seed: integer, spacings: nearfield.Array }
---@return table waves
function gp.waves(process, request) end

---Adds paths of the prior to a prediction's means and their gradients.
---@param who string
---@param process nearfield.native.gp.Process
---@param waves table with `nugget` and `first` as well
---@param queries nearfield.Array
---@param prediction nearfield.native.gp.Prediction
function gp.add_waves(who, process, waves, queries, prediction) end

---For each bin: the pairs, the sum of their distances, and that of their squared differences.
---@param points nearfield.Array
---@param values nearfield.Array
---@param space nearfield.Space
---@param edges nearfield.Array
---@return nearfield.Array
function gp.variogram(points, values, space, edges) end

---@class nearfield.native.gp.Labeled
---@field covariance userdata
---@field sites nearfield.Array from `embed`
---@field functions integer 1 for two classes, and otherwise one for each class
---@field constant number added to every covariance
---@field labels nearfield.Array the function of each site's class, from 0; -1 for the first of two classes

---@class nearfield.native.gp.ClassPrediction
---@field probabilities nearfield.Array queries × functions, as are the latents' moments
---@field mean? nearfield.Array
---@field variance? nearfield.Array

---@class nearfield.native.gp.Laplace
---@class nearfield.native.gp.Chains

---@param who string
---@param labeled nearfield.native.gp.Labeled
---@return nearfield.native.gp.Laplace
function gp.laplace(who, labeled) end

---Moves to these parameters, and returns the log evidence. The three functions after it need this first.
---@param who string
---@param laplace nearfield.native.gp.Laplace
---@param parameters nearfield.Array
---@param tolerance number of the mode, in prior standard deviations
---@return number
function gp.laplace_evaluate(who, laplace, parameters, tolerance) end

---@param who string
---@param laplace nearfield.native.gp.Laplace
---@return nearfield.Array
function gp.laplace_gradient(who, laplace) end

---@param who string
---@param laplace nearfield.native.gp.Laplace
---@param tolerance number
function gp.laplace_refine(who, laplace, tolerance) end

---@param who string
---@param laplace nearfield.native.gp.Laplace
---@param normals nearfield.Array functions × a multiple of 16
---@param queries nearfield.Array
---@param moments? boolean
---@return nearfield.native.gp.ClassPrediction
function gp.laplace_predict(who, laplace, normals, queries, moments) end

---@param who string
---@param laplace nearfield.native.gp.Laplace
---@param parameters nearfield.Array
---@param search table as for `maximize`
---@return nearfield.Array parameters
function gp.laplace_maximize(who, laplace, parameters, search) end

---@param who string
---@param labeled nearfield.native.gp.Labeled
---@param draws { count: integer, parameters: nearfield.Array, whitened: nearfield.Array, seed: integer }
---@param queries nearfield.Array
---@param moments? boolean
---@return nearfield.native.gp.ClassPrediction
function gp.average(who, labeled, draws, queries, moments) end

---The sites from coarse to fine.
---@param who string
---@param labeled nearfield.native.gp.Labeled
---@param parameters nearfield.Array
---@return nearfield.Array
function gp.order_sites(who, labeled, parameters) end

---@class nearfield.native.gp.Plan
---@field freedoms nearfield.Array a row of five for each parameter
---@field descents nearfield.Array for each, its parent or 0, and a power
---@field starts nearfield.Array logarithms, a row for each chain
---@field seed integer

---@param who string
---@param process nearfield.native.gp.Process
---@param plan nearfield.native.gp.Plan
---@return nearfield.native.gp.Chains
function gp.kriging_chains(who, process, plan) end

---@param who string
---@param labeled nearfield.native.gp.Labeled
---@param plan nearfield.native.gp.Plan
---@return nearfield.native.gp.Chains
function gp.latent_chains(who, labeled, plan) end

---@param who string
---@param chains nearfield.native.gp.Chains
---@param trajectory { step: number, steps: integer, fineness: number, spread: nearfield.Array }
---@return nearfield.Array logarithms, nearfield.Array acceptances
function gp.move_chains(who, chains, trajectory) end

---Each chain's whitened latents, as a row.
---@param chains nearfield.native.gp.Chains
---@return nearfield.Array
function gp.whitened(chains) end

return gp

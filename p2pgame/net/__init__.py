"""The network: finding tables over mDNS, and the encrypted links between nodes.

`adapters` and `interfaces` know this machine's addresses. `channels` and `discovery` speak mDNS, and `finder` turns
what they hear into a list of tables. `tls`, `stream` and `connections` make one link, and `mesh` keeps a node's links.
"""

"""The m,n,k-games, among them tic-tac-toe and Gomoku."""

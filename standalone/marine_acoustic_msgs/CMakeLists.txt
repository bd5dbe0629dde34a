cmake_minimum_required(VERSION 3.16)
project(marine_acoustic_msgs)
include(../interfaces.cmake)
